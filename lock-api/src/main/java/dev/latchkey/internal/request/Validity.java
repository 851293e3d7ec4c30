package dev.latchkey.internal.request;

import dev.latchkey.LossReason;
import dev.latchkey.internal.time.Loop;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Until when a grant is safe or, once it is over, why it ended. Thread-safe. Once any thread has
 * found it over it stays over, for the same reason: a renewal whose answer comes in just then
 * cannot bring it back.
 */
final class Validity {
  private static final List<LossReason> REASONS = List.of(LossReason.values());

  private final Loop loop;

  /** A time, or the complement of a reason's ordinal, so that one swap decides between them. */
  private final AtomicLong state;

  Validity(Loop loop, long until) {
    this.loop = loop;
    this.state = new AtomicLong(until);
  }

  /** Returns the time left, or zero once it is over. */
  long remainingNanos() {
    return Math.max(0, Math.max(0, current()) - loop.now());
  }

  /** Returns whether the grant is still safe at a time that is not past. */
  boolean lastsUntil(long time) {
    return state.get() > time;
  }

  /** Returns null while the grant is valid. */
  @Nullable LossReason lossReason() {
    long current = current();
    return current < 0 ? REASONS.get((int) ~current) : null;
  }

  /** Moves the end to a later time, unless it has passed. */
  void extendTo(long time) {
    state.updateAndGet(until -> until > loop.now() ? Math.max(until, time) : expired(until));
  }

  /** Ends the grant, unless it is over. */
  void end(LossReason reason) {
    state.updateAndGet(until -> until > loop.now() ? encode(reason) : expired(until));
  }

  private long current() {
    while (true) {
      long until = state.get();
      if (until < 0 || until > loop.now()) {
        return until;
      }
      state.compareAndSet(until, expired(until));
    }
  }

  private static long expired(long until) {
    return until < 0 ? until : encode(LossReason.EXPIRED);
  }

  private static long encode(LossReason reason) {
    return ~REASONS.indexOf(reason);
  }
}
