/** Locks on Consul. */
module dev.latchkey.consul {
  requires transitive dev.latchkey;
  requires transitive java.net.http;
  requires com.google.gson;

  exports dev.latchkey.consul;

  provides dev.latchkey.spi.LockProvider with
      dev.latchkey.consul.ConsulLockProvider;
}
