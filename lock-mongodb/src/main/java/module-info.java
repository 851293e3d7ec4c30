/** Locks on MongoDB. */
module dev.latchkey.mongodb {
  requires transitive dev.latchkey;
  requires transitive org.mongodb.driver.sync.client;
  requires org.mongodb.bson;
  requires org.mongodb.driver.core;

  exports dev.latchkey.mongodb;

  uses com.mongodb.spi.dns.InetAddressResolverProvider;

  provides dev.latchkey.spi.LockProvider with
      dev.latchkey.mongodb.MongoLockProvider;
}
