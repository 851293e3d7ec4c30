package dev.latchkey.internal.events;

import dev.latchkey.LockEvent;
import dev.latchkey.LockListener;
import dev.latchkey.LossReason;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What listeners hear of one acquired lock, up to its one release or loss.
 *
 * <p>The handle that began it shares it with its re-entries, which may outlive that handle, as the
 * read lock of a downgrade does.
 */
public final class HoldEvents {
  private final Events events;
  private final LockSpec spec;
  private final List<String> heldNames;
  private final long start;
  private Scheduled warning = Loop.NO_TIMER;
  private int handles;
  private boolean ended;

  HoldEvents(Events events, LockSpec spec, List<String> heldNames, @Nullable Throwable takenAt) {
    this.events = events;
    this.spec = spec;
    this.heldNames = heldNames;
    this.start = events.context().nanoTime();
    Duration warnAfter = events.context().settings().warnAfter();
    if (warnAfter != null && takenAt != null) {
      warning = events.context().schedule(warnAfter, () -> warn(takenAt));
    }
  }

  public boolean includes(String name) {
    return Collections.binarySearch(heldNames, name) >= 0;
  }

  public LockEvent asEvent() {
    return Events.of(spec, events.context().nanoTime() - start);
  }

  public void join() {
    handles++;
  }

  /** Undoes one {@link #join}, and returns whether that was the last handle. */
  public boolean leave() {
    if (--handles == 0) {
      warning.cancel();
    }
    return handles == 0;
  }

  public void renewalFailed(Throwable cause) {
    if (!ended) {
      events.emit(
          spec,
          events.context().nanoTime() - start,
          (listener, event) -> listener.onRenewalFailed(event, cause));
    }
  }

  /** Reports a loss, or a release if that is null. Only the first call counts. */
  public void end(@Nullable LossReason loss, long endedAt) {
    if (ended) {
      return;
    }
    ended = true;
    warning.cancel();
    if (loss == null) {
      events.emit(spec, endedAt - start, LockListener::onReleased);
    } else {
      events.lost(spec, heldNames, endedAt - start, loss);
    }
  }

  private void warn(Throwable takenAt) {
    events.heldTooLong(spec, events.context().nanoTime() - start, takenAt);
  }
}
