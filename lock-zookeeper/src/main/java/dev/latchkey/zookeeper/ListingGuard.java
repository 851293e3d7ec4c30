package dev.latchkey.zookeeper;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;

/**
 * Keeps a queue that is too long for the driver from breaking the connection again and again. The
 * driver drops a reply over its {@code jute.maxbuffer}, and reports only a lost connection. So for
 * a lease after a listing was lost, each queue is counted before it is listed.
 */
final class ListingGuard {
  /** The longest name of an entry, which is Curator's, with its length. */
  private static final int ENTRY_BYTES = 60;

  private final StoreContext context;
  private final int maxEntries;
  private final Function<String, CompletionStage<Integer>> countEntries;
  private volatile long waryUntilNanos;

  ListingGuard(
      ZooKeeper handle,
      StoreContext context,
      Function<String, CompletionStage<Integer>> countEntries) {
    this.context = context;
    this.maxEntries =
        handle
                .getClientConfig()
                .getInt(
                    ZKClientConfig.JUTE_MAXBUFFER, ZKClientConfig.CLIENT_MAX_PACKET_LENGTH_DEFAULT)
            / ENTRY_BYTES;
    this.countEntries = countEntries;
  }

  /** Lists a queue, unless it is found to be too long. */
  <T> CompletionStage<T> list(String queue, Supplier<CompletionStage<T>> listing) {
    CompletionStage<T> listed =
        context.nanoTime() >= waryUntilNanos
            ? listing.get()
            : countEntries
                .apply(queue)
                .thenCompose(count -> count > maxEntries ? refuse(count) : listing.get());
    return listed.whenComplete(
        (result, failure) -> {
          if (failure != null && ZooKeeperCommands.is(failure, Code.CONNECTIONLOSS)) {
            stayWary();
          }
        });
  }

  private <T> CompletionStage<T> refuse(int count) {
    stayWary();
    return failedFuture(
        new StoreRefusedException(
            "The lock has "
                + count
                + " requests, and the ZooKeeper client's jute.maxbuffer has room to list "
                + maxEntries
                + "; raise it",
            null));
  }

  private void stayWary() {
    waryUntilNanos = context.nanoTime() + context.lease().toNanos();
  }
}
