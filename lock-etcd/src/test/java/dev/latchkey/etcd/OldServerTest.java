package dev.latchkey.etcd;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Locks;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.LeaseGrantRequest;
import io.etcd.jetcd.api.LeaseGrantResponse;
import io.etcd.jetcd.api.LeaseGrpc;
import io.etcd.jetcd.api.RequestOp;
import io.etcd.jetcd.api.TxnRequest;
import io.etcd.jetcd.api.TxnResponse;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

/** Tests have no etcd 3.2, so a stand-in answers as 3.2.21 does. */
class OldServerTest {
  @Test
  void aServerWithoutNestedTransactionsIsRefusedByName() throws Exception {
    Server old =
        NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0))
            .addService(new Keys())
            .addService(new Leases())
            .build()
            .start();
    try {
      assertThatThrownBy(() -> Locks.connect("etcd://127.0.0.1:" + old.getPort()).close())
          .hasMessageContaining("needs etcd 3.3 or later");
    } finally {
      old.shutdownNow();
    }
  }

  private static final class Keys extends KVGrpc.KVImplBase {
    @Override
    public void txn(TxnRequest request, StreamObserver<TxnResponse> reply) {
      if (request.getSuccessList().stream().anyMatch(RequestOp::hasRequestTxn)) {
        reply.onError(
            Status.INVALID_ARGUMENT.withDescription("etcdserver: key not found").asException());
      } else {
        reply.onNext(TxnResponse.getDefaultInstance());
        reply.onCompleted();
      }
    }
  }

  private static final class Leases extends LeaseGrpc.LeaseImplBase {
    @Override
    public void leaseGrant(LeaseGrantRequest request, StreamObserver<LeaseGrantResponse> reply) {
      reply.onNext(LeaseGrantResponse.newBuilder().setID(1).setTTL(request.getTTL()).build());
      reply.onCompleted();
    }
  }
}
