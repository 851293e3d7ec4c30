/** The lock API, the SPI for stores, and the one engine behind both. */
@SuppressWarnings("module") // The targets of the qualified exports are built later.
module dev.latchkey {
  requires transitive org.jspecify;

  exports dev.latchkey;
  exports dev.latchkey.spi;
  exports dev.latchkey.spi.record;
  exports dev.latchkey.testing;
  exports dev.latchkey.internal.hooks to
      dev.latchkey.kotlin,
      dev.latchkey.micrometer,
      dev.latchkey.spring;
  exports dev.latchkey.internal.session to
      dev.latchkey.consul,
      dev.latchkey.etcd,
      dev.latchkey.zookeeper;
  exports dev.latchkey.internal.support to
      dev.latchkey.azure,
      dev.latchkey.consul,
      dev.latchkey.etcd,
      dev.latchkey.jdbc,
      dev.latchkey.redis,
      dev.latchkey.zookeeper;
  exports dev.latchkey.internal.view to
      dev.latchkey.spring;

  uses dev.latchkey.spi.LockProvider;

  provides dev.latchkey.spi.LockProvider with
      dev.latchkey.internal.memory.MemoryProvider;
}
