package dev.latchkey.internal.engine;

import dev.latchkey.internal.request.Grant;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.spi.StoreContext.Scheduled;

/**
 * A grant that its client keeps between holds, from its first release until it goes back.
 *
 * <p>Its time runs from that first release, and no later hold extends it. So a waiter of whom this
 * client never hears is kept out for that long at most, however often the grant is used.
 */
final class Retention implements Grant.Holder {
  private final Retentions all;
  private final LocalQueue queue;
  private final Grant grant;
  private final long sinceMillis = System.currentTimeMillis();
  private Scheduled timer = Loop.NO_TIMER;
  private long until = Nanos.NEVER;
  private boolean wasUsed;
  private boolean isWanted;
  private boolean hasEnded;

  Retention(Retentions all, LocalQueue queue, Grant grant) {
    this.all = all;
    this.queue = queue;
    this.grant = grant;
  }

  String name() {
    return queue.name();
  }

  Grant grant() {
    return grant;
  }

  long sinceMillis() {
    return sinceMillis;
  }

  /** Starts to listen for other clients' waiters. */
  void watch() {
    grant.whenWanted().whenComplete((wanted, failure) -> all.loop().execute(this::wanted));
  }

  /** Takes the grant from a hold that has ended, for no longer than that hold's lock allows. */
  void keep(long now, long longestNanos) {
    grant.leaveWith(this);
    if (now + longestNanos < until) {
      until = now + longestNanos;
      timer.cancel();
      timer = all.loop().at(until, this::recall);
    }
  }

  boolean isUsable(long now) {
    return now < until && grant.canServeAgain(now);
  }

  void used() {
    if (!wasUsed) {
      wasUsed = true;
      all.paidOff(name());
    }
  }

  /** Has the grant given back now, or as soon as its present hold ends. */
  void recall() {
    until = Long.MIN_VALUE;
    if (!hasEnded) {
      queue.giveBackIfIdle();
    }
  }

  /** Says that the grant is being released. */
  void end() {
    hasEnded = true;
    timer.cancel();
    all.ended(this, !wasUsed && (isWanted || !all.hearsOfWaiters()));
  }

  @Override
  public void checkAlive() {
    if (grant.lossReason() != null) {
      recall();
    }
  }

  @Override
  public void renewalFailed(Throwable cause) {
    recall();
  }

  private void wanted() {
    isWanted = true;
    recall();
  }
}
