package dev.latchkey.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.Descriptions;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.deadlock.DeadlockDetector;
import dev.latchkey.internal.request.Requests;
import dev.latchkey.internal.time.FixedDelayTimers;
import dev.latchkey.internal.time.Loop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A client's local queues, and what they share. */
final class LocalQueues {
  /** When a wait or a hold counts as long. Until then it pays for nothing that operators see. */
  private static final long LONG_NANOS = SECONDS.toNanos(1);

  private static final int WAITS_AT_ONCE = 256;

  // Reading another thread's stack pauses the JVM for a moment, so only 50 holds a second do.
  private static final int HOLDS_AT_ONCE = 5;
  private static final long HOLDS_GAP_NANOS = MILLISECONDS.toNanos(100);

  private final Requests requests;
  private final Retentions retentions;
  private final Descriptions descriptions;
  private final DeadlockDetector detector;
  private final FixedDelayTimers longWaits;
  private final FixedDelayTimers longHolds;

  /** The queues of non-fair locks, which all local waiters for a name share. */
  private final Map<String, LocalQueue> shared = new HashMap<>();

  /** The queues of fair and shared locks, which have one waiter each. */
  private final Map<String, Set<LocalQueue>> single = new HashMap<>();

  LocalQueues(Context context, Requests requests) {
    this.requests = requests;
    this.retentions = new Retentions(context.loop(), requests);
    this.descriptions = new Descriptions(context.settings().owner());
    this.detector = new DeadlockDetector(context, requests);
    this.longWaits = new FixedDelayTimers(context.loop(), LONG_NANOS, WAITS_AT_ONCE, 0);
    this.longHolds =
        new FixedDelayTimers(context.loop(), LONG_NANOS, HOLDS_AT_ONCE, HOLDS_GAP_NANOS);
  }

  /** Returns the queue in which to wait for one of a lock's names. */
  LocalQueue of(LockSpec spec, String name) {
    if (!spec.fair()) {
      return shared.computeIfAbsent(name, key -> new LocalQueue(this, key, spec.mode()));
    }
    LocalQueue own = new LocalQueue(this, name, spec.mode());
    single.computeIfAbsent(name, key -> new HashSet<>(2)).add(own);
    LocalQueue plain = shared.get(name);
    if (plain != null) {
      plain.makeWayFor(own);
    }
    return own;
  }

  /** Returns a hold on a name's retained grant, if the call can have one. */
  @Nullable Hold takeRetained(Acquisition acquisition, String name) {
    LocalQueue queue = acquisition.spec().fair() ? null : shared.get(name);
    return queue == null ? null : queue.takeRetained(acquisition);
  }

  Retentions retentions() {
    return retentions;
  }

  Loop loop() {
    return retentions.loop();
  }

  void remove(LocalQueue finished) {
    if (!shared.remove(finished.name(), finished)) {
      single.computeIfPresent(
          finished.name(), (name, rest) -> rest.remove(finished) && rest.isEmpty() ? null : rest);
    }
  }

  /** Returns whether a fair or shared call of this client has, or seeks, a place of its own. */
  boolean hasOwnPlace(String name) {
    return single.containsKey(name);
  }

  Requests requests() {
    return requests;
  }

  Descriptions descriptions() {
    return descriptions;
  }

  DeadlockDetector detector() {
    return detector;
  }

  FixedDelayTimers longWaits() {
    return longWaits;
  }

  FixedDelayTimers longHolds() {
    return longHolds;
  }
}
