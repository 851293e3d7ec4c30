package dev.latchkey.zookeeper;

import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.Locks;
import dev.latchkey.spi.LockStore;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.apache.zookeeper.AsyncCallback.MultiCallback;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One client's write is held back while another client changes what it has read. */
class SlowWriteTest extends OnOneServer {
  private static final String ID = "0123456789abcdef0123-1";

  /** The next transaction that starts with a chosen operation, as the action that sends it. */
  private record Held(Predicate<Op> first, CompletableFuture<Runnable> send) {}

  @SuppressWarnings("try") // The driver's own close() throws InterruptedException.
  private final class SlowDriver extends ZooKeeper {
    SlowDriver(String servers, int timeout, Watcher watcher) throws IOException {
      super(servers, timeout, watcher);
    }

    @Override
    public void multi(Iterable<Op> ops, MultiCallback callback, Object context) {
      Runnable send = () -> super.multi(ops, callback, context);
      Held wanted = held;
      if (!wanted.first.test(ops.iterator().next()) || !wanted.send.complete(send)) {
        send.run();
      }
    }
  }

  private volatile Held held = new Held(op -> false, new CompletableFuture<>());
  private LockStore slow;

  @BeforeEach
  void openStores() {
    var client =
        Operator.clientOf(address)
            .zookeeperFactory(
                (servers, timeout, watcher, readOnly) -> new SlowDriver(servers, timeout, watcher));
    ZooKeeperSettings settings = ZooKeeperSettings.of(closeLater(new Operator(client)).curator);
    open(Locks.builder().store(context -> slow = settings.open(context)));
    connect("latchkey");
  }

  /** The first round finds no offset, and the second finds one. */
  @Test
  void keepsTheHigherOfTwoTokenFloorsRaisedAtOnce() {
    for (long floor : new long[] {1L << 40, 1L << 50}) {
      raiseAtOnce(floor, floor * 2);
      assertThat(join(store.highestToken())).isGreaterThanOrEqualTo(floor * 2);
    }

    raiseAtOnce(1L << 53, 1L << 52);

    assertThat(join(store.highestToken())).isGreaterThanOrEqualTo(1L << 53);
  }

  @Test
  void doesNotDeleteTheClaimThatReplacedAnExpiredOne() {
    String path = "/latchkey/%claims/84/report";
    operator.create(path, "latchkey/1 claim 1 " + ID, PERSISTENT);
    operator.create(path + "/" + ID, "", PERSISTENT);
    long end = operator.stat(path).getCtime() + 1;
    await().until(() -> System.currentTimeMillis() > end);
    var deletion = holdNext(op -> op.getType() == OpCode.delete);
    var late = slow.claim("report", "0123456789abcdef0123-2", Duration.ofHours(1));
    Runnable deliver = join(deletion);
    assertThat(join(store.claim("report", "ffffffffffffffffffff-1", Duration.ofHours(1)))).isTrue();

    deliver.run();

    assertThat(join(late)).isFalse();
    assertThat(operator.read(path)).endsWith(" ffffffffffffffffffff-1");
  }

  /** Another client raises the floor between the slow one's read and its write. */
  private void raiseAtOnce(long slowFloor, long otherFloor) {
    var write =
        holdNext(op -> op.getType() != OpCode.getData && op.getPath().endsWith("%token-offset"));
    var raised = slow.raiseTokenFloor(slowFloor);
    Runnable deliver = join(write);
    join(store.raiseTokenFloor(otherFloor));
    deliver.run();
    join(raised);
  }

  private CompletionStage<Runnable> holdNext(Predicate<Op> first) {
    held = new Held(first, new CompletableFuture<>());
    return held.send;
  }
}
