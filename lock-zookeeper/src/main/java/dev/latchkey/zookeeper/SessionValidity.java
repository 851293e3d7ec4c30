package dev.latchkey.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.apache.zookeeper.ZooKeeper;

/**
 * Works out until when a session cannot expire, from the calls that went through the leader and
 * came back: syncs and writes. Thread-safe.
 */
final class SessionValidity {
  /*
   * The leader expires a session one timeout after it last heard of it. A write that a follower
   * forwards does not count as that. The follower only notes the session, and reports its notes
   * when the leader pings it, every half tick. So a client can stall for half a timeout, commit a
   * write, and still expire half a timeout later if its follower is then cut off.
   *
   * The link between the two keeps its order, so three calls prove that the leader has heard:
   *
   *   1. Call A is answered. The follower has noted the session.
   *   2. Call B is sent at least half a tick after that, and answered. A ping came down the link
   *      ahead of B's answer, and the follower has sent its notes.
   *   3. Call C is sent after that, and answered. The notes went up the link ahead of C.
   *
   * The session then lasts for a timeout from when A was sent. A new connection is proof by itself,
   * since the leader is asked before it is accepted.
   *
   * A leader that has been replaced still answers syncs. Only a write shows that it had a majority,
   * and so that any later leader starts its timers after that write was sent.
   */

  private static final long NEVER = Long.MIN_VALUE / 2;

  /** A timeout is at least two ticks, so half a tick is at most 25% of it. */
  private static final int PING_PERCENT = 26;

  /** Leaves room for clocks that run at different rates. */
  private static final int TRUSTED_PERCENT = 99;

  /** Bounds what is remembered of a busy session. */
  private static final int CALLS_KEPT_PER_TIMEOUT = 60;

  /** A call A, and the time after which a call must be sent to take its proof a step further. */
  private record Proof(long sentNanos, long nextStepNanos) {}

  private final ZooKeeper handle;
  private final StoreContext context;
  private final Optional<LongSupplier> connectedNanos;
  private final long firstSeenNanos;
  private final Deque<Proof> noted = new ArrayDeque<>();
  private final Deque<Proof> reported = new ArrayDeque<>();
  private long timeoutNanos;
  private long heardNanos = NEVER;
  private long committedNanos = NEVER;
  private long lostNanos = NEVER;
  private long answeredNanos = NEVER;
  private long wantedNanos = NEVER;
  private CompletableFuture<Boolean> caughtUp = completedFuture(true);

  /**
   * Starts with no write confirmed.
   *
   * @param connectedNanos gives when the last accepted connection was begun, unless it is borrowed
   */
  SessionValidity(ZooKeeper handle, StoreContext context, Optional<LongSupplier> connectedNanos) {
    this.handle = handle;
    this.context = context;
    this.connectedNanos = connectedNanos;
    this.firstSeenNanos = context.nanoTime();
  }

  /** Reports a write that succeeded. */
  void committed(long sentNanos) {
    synchronized (this) {
      committedNanos = Math.max(committedNanos, sentNanos);
    }
    answered(sentNanos);
  }

  /** Reports a call that went through the leader. */
  void answered(long sentNanos) {
    advance(sentNanos).ifPresent(waiting -> waiting.complete(true));
  }

  /**
   * Returns a future that is done unless the proof lags, as after a silence or a slow connect. A
   * hold that was granted then could run out before the next proof, though all is well.
   */
  synchronized CompletableFuture<Boolean> caughtUp() {
    return caughtUp;
  }

  /** Reports a call that failed with its connection. The next answer takes a later connection. */
  synchronized void connectionLost(long sentNanos) {
    lostNanos = Math.max(lostNanos, sentNanos);
  }

  /** Returns the shortest timeout that the session was granted, or the lease until one is known. */
  synchronized Duration timeout() {
    return timeoutNanos > 0 ? Duration.ofNanos(timeoutNanos) : context.lease();
  }

  /** Returns until when the session is safe. */
  synchronized long untilNanos() {
    return Math.min(
        committedNanos + timeoutNanos * 2 / 3,
        lastHeardNanos() + timeoutNanos / 100 * TRUSTED_PERCENT);
  }

  /**
   * Returns the same if it is half a timeout away, so that a busy client's grant needs no write.
   */
  synchronized OptionalLong recent() {
    long until = untilNanos();
    return until - context.nanoTime() > timeoutNanos / 2
        ? OptionalLong.of(until)
        : OptionalLong.empty();
  }

  /** Takes the proofs a step further, and returns the future to complete if they have caught up. */
  private synchronized Optional<CompletableFuture<Boolean>> advance(long sentNanos) {
    long now = context.nanoTime();
    // Each server grants a timeout of its own, and a new leader goes back to the first.
    long granted = MILLISECONDS.toNanos(handle.getSessionTimeout());
    timeoutNanos = timeoutNanos == 0 ? granted : Math.min(timeoutNanos, granted);
    heardNanos = Math.max(heardNanos, lostNanos);
    while (isDue(reported, sentNanos)) {
      heardNanos = Math.max(heardNanos, reported.remove().sentNanos);
    }
    while (isDue(noted, sentNanos)) {
      reported.add(new Proof(noted.remove().sentNanos, now));
    }
    if (noted.isEmpty()
        || sentNanos - noted.getLast().sentNanos >= timeoutNanos / CALLS_KEPT_PER_TIMEOUT) {
      noted.add(new Proof(sentNanos, now + timeoutNanos / 100 * PING_PERCENT));
    }
    if (now - answeredNanos > timeoutNanos / 3) {
      wantedNanos = now - timeoutNanos / 2;
    }
    answeredNanos = now;
    if (lastHeardNanos() >= wantedNanos) {
      return Optional.of(caughtUp);
    }
    if (caughtUp.isDone()) {
      caughtUp = new CompletableFuture<>();
    }
    return Optional.empty();
  }

  private long lastHeardNanos() {
    // Of a borrowed session's past, only the driver's pings are known: one each third of a timeout.
    long start =
        connectedNanos.map(LongSupplier::getAsLong).orElse(firstSeenNanos - timeoutNanos / 3);
    return Math.max(heardNanos, start);
  }

  private static boolean isDue(Deque<Proof> proofs, long sentNanos) {
    return !proofs.isEmpty() && proofs.element().nextStepNanos < sentNanos;
  }
}
