package dev.latchkey.zookeeper;

import static dev.latchkey.zookeeper.ZooKeeperCommands.ANY_VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.PathNames;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.StoredClaim;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult.GetDataResult;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** Claims as persistent nodes that expire by the leader's clock and are swept by every client. */
final class Claims implements ClaimStore {
  /*
   * A claim has one child, named by its id, and the two are made and deleted together. A version
   * would not do as the guard: it starts again when a node is made anew, so a slow client could
   * delete the claim that had replaced the expired one. The child's value says who took the claim.
   */

  private static final Pattern VALUE =
      Pattern.compile("latchkey/1 claim (?<millis>\\d{1,18}) (?<id>[^/]+)");

  /** A sweep ends after this many buckets with nothing to remove, which bounds its idle cost. */
  private static final int CLEAN_BUCKETS_PER_SWEEP = 16;

  private static final int BUCKETS_PER_PAGE = 16;

  private record Claim(String path, String id, long startMillis, long keepMillis) {
    long millisLeft(long nowMillis) {
      return startMillis + keepMillis - nowMillis;
    }

    boolean hasExpired(Stat now) {
      return millisLeft(now.getMtime()) < 0;
    }
  }

  private final ZooKeeperCommands commands;
  private final Layout layout;
  private final AtomicBoolean hasClaimed;

  /** {@code hasClaimed} is shared by all sessions of a client. */
  Claims(ZooKeeperSession session, AtomicBoolean hasClaimed) {
    this.commands = session.commands;
    this.layout = session.layout;
    this.hasClaimed = hasClaimed;
  }

  @Override
  public CompletionStage<Boolean> take(String name, String id, Duration keep, String description) {
    String path = layout.claim(name);
    String guard = PathNames.encode(id);
    String value = "latchkey/1 claim " + keep.plusNanos(999_999).toMillis() + " " + guard;
    List<Op> create =
        List.of(
            layout.create(path, value.getBytes(UTF_8), CreateMode.PERSISTENT),
            layout.create(path + "/" + guard, description.getBytes(UTF_8), CreateMode.PERSISTENT));
    CompletionStage<Boolean> taken = take(path, guard, create);
    // A job that claims and soon exits would never reach its first periodic sweep.
    if (!hasClaimed.getAndSet(true)) {
      taken.thenRun(this::sweep);
    }
    return taken;
  }

  @Override
  public CompletionStage<Optional<StoredClaim>> inspect(String name) {
    return latest(name)
        .thenCompose(found -> found.map(this::inFull).orElse(completedFuture(Optional.empty())));
  }

  /** The cursor is the last bucket that has been read. */
  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return commands
        .latestChildren(layout.claims())
        .thenCompose(
            all -> {
              List<String> buckets =
                  all.stream()
                      .filter(bucket -> cursor == null || bucket.compareTo(cursor) > 0)
                      .sorted()
                      .limit(BUCKETS_PER_PAGE)
                      .toList();
              String next =
                  buckets.size() < BUCKETS_PER_PAGE ? null : buckets.get(BUCKETS_PER_PAGE - 1);
              return namesIn(buckets, prefix).thenApply(names -> NamePage.of(names, next));
            });
  }

  @Override
  public CompletionStage<Boolean> clear(String name, String id) {
    return inspect(name)
        .thenCompose(
            live ->
                live.filter(claim -> claim.id().equals(id)).isPresent()
                    ? remove(layout.claim(name), id)
                    : completedFuture(false));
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

  private CompletionStage<List<String>> namesIn(List<String> buckets, String prefix) {
    return Stages.all(buckets.stream().map(each -> commands.children(layout.claims() + "/" + each)))
        .thenApply(
            listings ->
                listings.stream()
                    .flatMap(List::stream)
                    .flatMap(child -> PathNames.decode(child).stream())
                    .filter(name -> name.startsWith(prefix))
                    .toList());
  }

  private CompletionStage<Optional<Claim>> latest(String name) {
    return commands.sync().thenCombine(read(layout.claim(name)), (synced, found) -> found);
  }

  private CompletionStage<Optional<StoredClaim>> inFull(Claim claim) {
    return commands
        .node(claim.path + "/" + claim.id, null)
        .thenCombine(
            nowMillis().thenApply(claim::millisLeft),
            (child, left) ->
                child
                    .filter(present -> left >= 0)
                    .map(node -> new String(ZooKeeperCommands.dataOf(node), UTF_8))
                    .map(
                        description ->
                            StoredClaim.of(claim.id, description)
                                .withTimeLeft(Duration.ofMillis(left))
                                .withPeriod(Duration.ofMillis(claim.keepMillis))));
  }

  /** Only a write tells the leader's time. A user who may only read goes by this machine's. */
  private CompletionStage<Long> nowMillis() {
    return commands
        .now()
        .thenApply(Stat::getMtime)
        .exceptionallyCompose(
            failure ->
                ZooKeeperCommands.is(failure, Code.NOAUTH)
                    ? completedFuture(System.currentTimeMillis())
                    : failedFuture(failure));
  }

  private CompletionStage<Boolean> remove(Claim claim) {
    return remove(claim.path, claim.id);
  }

  private CompletionStage<Boolean> remove(String path, String id) {
    List<Op> both = List.of(Op.delete(path + "/" + id, ANY_VERSION), Op.delete(path, ANY_VERSION));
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
        path, value.group("id"), node.getStat().getCtime(), Long.parseLong(value.group("millis")));
  }
}
