package dev.latchkey.zookeeper;

import static dev.latchkey.zookeeper.ZooKeeperCommands.ANY_VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.PathNames;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult.GetDataResult;
import org.apache.zookeeper.data.Stat;

/** Claims as persistent nodes that expire by the leader's clock and are swept by every client. */
final class Claims {
  /*
   * A claim has one child, named by its id, and the two are made and deleted together. A version
   * would not do as the guard: it starts again when a node is made anew, so a slow client could
   * delete the claim that had replaced the expired one.
   */

  private static final Pattern VALUE =
      Pattern.compile("latchkey/1 claim (?<millis>\\d{1,18}) (?<id>[^/]+)");

  /** A sweep ends after this many buckets with nothing to remove, which bounds its idle cost. */
  private static final int CLEAN_BUCKETS_PER_SWEEP = 16;

  private record Claim(String path, String id, long endMillis) {
    boolean hasExpired(Stat now) {
      return now.getMtime() > endMillis;
    }
  }

  private final ZooKeeperCommands commands;
  private final Layout layout;

  Claims(ZooKeeperSession session) {
    this.commands = session.commands;
    this.layout = session.layout;
  }

  CompletionStage<Boolean> take(String name, String id, Duration keep) {
    String path = layout.claim(name);
    String guard = PathNames.encode(id);
    String value = "latchkey/1 claim " + keep.plusNanos(999_999).toMillis() + " " + guard;
    List<Op> create =
        List.of(
            layout.create(path, value.getBytes(UTF_8), CreateMode.PERSISTENT),
            layout.create(path + "/" + guard, new byte[0], CreateMode.PERSISTENT));
    return take(path, guard, create);
  }

  /** Removes expired claims, from buckets in random order. */
  CompletionStage<Void> sweep() {
    return commands
        .children(layout.claims())
        .thenCompose(
            names -> {
              List<String> buckets = new ArrayList<>(names);
              Collections.shuffle(buckets);
              return buckets.isEmpty()
                  ? completedFuture(null)
                  : commands
                      .now()
                      .thenCompose(now -> sweep(buckets.iterator(), now, CLEAN_BUCKETS_PER_SWEEP));
            });
  }

  private CompletionStage<Boolean> take(String path, String id, List<Op> create) {
    return ZooKeeperCommands.unless(
            commands.writeIn(QueueEntry.parentOf(path), create), Code.NODEEXISTS)
        .thenCompose(won -> won ? completedFuture(true) : contest(path, id, create));
  }

  private CompletionStage<Boolean> contest(String path, String id, List<Op> create) {
    return read(path)
        .thenCombine(
            commands.now(),
            (found, now) -> {
              if (found.isPresent() && !found.get().hasExpired(now)) {
                return completedFuture(found.get().id.equals(id));
              }
              return found
                  .map(this::remove)
                  .orElse(completedFuture(true))
                  .thenCompose(done -> take(path, id, create));
            })
        .thenCompose(next -> next);
  }

  private CompletionStage<Void> sweep(Iterator<String> buckets, Stat now, int cleanLeft) {
    if (cleanLeft == 0 || !buckets.hasNext()) {
      return completedFuture(null);
    }
    String bucket = layout.claims() + "/" + buckets.next();
    return commands
        .children(bucket)
        .thenCompose(
            names ->
                Stages.all(names.stream().map(name -> removeIfExpired(bucket + "/" + name, now))))
        .thenCompose(
            removed -> sweep(buckets, now, removed.contains(true) ? cleanLeft : cleanLeft - 1));
  }

  private CompletionStage<Boolean> removeIfExpired(String path, Stat now) {
    return read(path)
        .thenCompose(
            found ->
                found
                    .filter(claim -> claim.hasExpired(now))
                    .map(this::remove)
                    .orElse(completedFuture(false)))
        .exceptionally(leftForTheNextSweep -> false);
  }

  private CompletionStage<Boolean> remove(Claim claim) {
    List<Op> both =
        List.of(
            Op.delete(claim.path + "/" + claim.id, ANY_VERSION),
            Op.delete(claim.path, ANY_VERSION));
    return ZooKeeperCommands.unless(commands.write(both), Code.NONODE);
  }

  private CompletionStage<Optional<Claim>> read(String path) {
    return commands.node(path, null).thenApply(found -> found.map(node -> parse(path, node)));
  }

  private static Claim parse(String path, GetDataResult node) {
    Matcher value = VALUE.matcher(new String(ZooKeeperCommands.dataOf(node), UTF_8));
    if (!value.matches() || node.getStat().getNumChildren() != 1) {
      throw new StoreRefusedException("The node " + path + " is no claim; delete it", null);
    }
    return new Claim(
        path, value.group("id"), node.getStat().getCtime() + Long.parseLong(value.group("millis")));
  }
}
