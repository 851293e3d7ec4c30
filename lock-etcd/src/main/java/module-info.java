/** Locks on etcd. */
module dev.latchkey.etcd {
  requires transitive dev.latchkey;
  requires transitive jetcd.core;
  requires com.google.common;
  requires io.grpc;
  requires io.grpc.internal;
  requires io.grpc.netty;
  requires io.netty.handler;
  requires io.vertx.core;
  requires jetcd.grpc;
  requires com.google.protobuf;
  requires vertx.grpc;
  // jetcd and gRPC are automatic modules, and so cannot ask for these themselves.
  requires dev.failsafe.core;
  requires io.netty.codec.http2;
  requires org.slf4j;

  exports dev.latchkey.etcd;

  provides dev.latchkey.spi.LockProvider with
      dev.latchkey.etcd.EtcdLockProvider;
}
