package dev.latchkey.redis.internal.single;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.script.KeyScan;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.MasterLink;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Removes from a new master the requests that this client had already released.
 *
 * <p>A replica gets an acquire and is promoted. The old master then confirms the release, which the
 * new one never sees, so the name would stay taken for a lease. A client cannot tell which releases
 * were lost, so it looks at each name that it released lately, and releases again whatever is there
 * under its own id and no longer in use. That is safe because a request counts as in use from
 * before its first call, and never again once it has stopped.
 *
 * <p>A sweep has one step in flight at a time. It ends after a lease, when the requests have
 * expired.
 */
final class FailoverCleanup {
  private static final int NAMES_PER_STEP = 128;

  /** Every client sweeps at the same moment, and a search may cover a large database. */
  private static final Duration STEP_PAUSE = Duration.ofMillis(2);

  private static final Duration RETRY_PAUSE = Duration.ofMillis(200);

  private final RedisStore store;
  private final StoreContext context;
  private final Keys keys;
  private final MasterLink master;
  private final Deque<String> names;
  private final long endNanos;

  /** Where the search of the master's keys stands, or null if none is needed any more. */
  private @Nullable String cursor;

  FailoverCleanup(RedisStore store, MasterLink master) {
    this.store = store;
    this.context = store.setup.context();
    this.keys = store.setup.keys();
    this.master = master;
    this.names = new ArrayDeque<>(store.released.newestFirst());
    this.cursor = store.released.isComplete() ? null : KeyScan.START;
    this.endNanos = context.nanoTime() + context.lease().toNanos();
    names.removeIf(name -> !store.isAt(master, name));
  }

  void run() {
    if (master.isClosed() || context.nanoTime() > endNanos || (names.isEmpty() && cursor == null)) {
      return;
    }
    CompletionStage<Boolean> step =
        names.isEmpty() ? search(Objects.requireNonNull(cursor)) : visit();
    step.exceptionally(failure -> false)
        .thenAccept(succeeded -> context.schedule(succeeded ? STEP_PAUSE : RETRY_PAUSE, this::run));
  }

  private CompletionStage<Boolean> search(String from) {
    return KeyScan.step(master, keys.pattern(""), from)
        .thenApply(
            scan -> {
              names.addAll(scan.names(keys));
              cursor = scan.isLast() ? null : scan.cursor();
              return true;
            });
  }

  /** A name that fails goes to the back, where it holds up no other. */
  private CompletionStage<Boolean> visit() {
    List<String> some =
        Stream.generate(names::remove).limit(Math.min(names.size(), NAMES_PER_STEP)).toList();
    return Stages.all(
            some.stream().map(name -> clear(name).handle((done, e) -> e == null ? "" : name)))
        .thenApply(
            results -> {
              List<String> failed = results.stream().filter(name -> !name.isEmpty()).toList();
              names.addAll(failed);
              return failed.size() < some.size();
            });
  }

  private CompletionStage<?> clear(String name) {
    Keys.Group lock = keys.lock(name);
    return store
        .router
        .run(new Operation("requestsOf", lock, false, List.of(context.clientId() + "-")))
        .thenCompose(
            reply ->
                Stages.all(
                    reply.array(1).fields().stream()
                        .map(String.class::cast)
                        .filter(id -> !store.inUse.containsKey(id))
                        .toList()
                        .stream()
                        .map(id -> store.router.run(Operation.release(lock, id, 0, false)))));
  }
}
