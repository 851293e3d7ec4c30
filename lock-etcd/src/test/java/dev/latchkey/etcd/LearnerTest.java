package dev.latchkey.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.TxnRequest;
import io.etcd.jetcd.api.TxnResponse;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LearnerTest extends OnOneServer {
  /**
   * The etcd that tests run on may be older than 3.6, so a stand-in gives that version's refusal.
   */
  @Test
  void aClientLeavesALearner() throws Exception {
    var refusals = new AtomicInteger();
    var refusing =
        new KVGrpc.KVImplBase() {
          @Override
          public void txn(TxnRequest request, StreamObserver<TxnResponse> reply) {
            refusals.incrementAndGet();
            reply.onError(
                Status.FAILED_PRECONDITION
                    .withDescription("etcdserver: rpc not supported for learner")
                    .asException());
          }
        };
    Server learner =
        NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0))
            .addService(refusing)
            .build()
            .start();
    try {
      // A client starts at a random member.
      for (int client = 0; client < 40 && refusals.get() == 0; client++) {
        try (LockClient locks = Locks.connect(server.url() + ",127.0.0.1:" + learner.getPort())) {
          locks.lock("beside a learner").acquire(PATIENCE).close();
        }
      }
      assertThat(refusals).hasPositiveValue();
    } finally {
      learner.shutdownNow();
    }
  }
}
