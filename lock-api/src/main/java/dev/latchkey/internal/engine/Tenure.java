package dev.latchkey.internal.engine;

import dev.latchkey.LockListener;
import dev.latchkey.LossReason;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Nanos;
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
final class Tenure {
  private final Engine engine;
  private final LockSpec spec;
  private final List<String> heldNames;
  private final long start;
  private Scheduled warning = Loop.NO_TIMER;
  private int handles;
  private boolean ended;

  Tenure(Engine engine, LockSpec spec, List<String> heldNames, @Nullable Throwable takenAt) {
    this.engine = engine;
    this.spec = spec;
    this.heldNames = heldNames;
    this.start = engine.loop.now();
    Duration warnAfter = engine.settings.warnAfter();
    if (warnAfter != null && takenAt != null) {
      warning = engine.loop.after(Nanos.of(warnAfter), () -> warn(takenAt));
    }
  }

  boolean includes(String name) {
    return Collections.binarySearch(heldNames, name) >= 0;
  }

  void join() {
    handles++;
  }

  /** Undoes one {@link #join}, and returns whether that was the last handle. */
  boolean leave() {
    if (--handles == 0) {
      warning.cancel();
    }
    return handles == 0;
  }

  void renewalFailed(Throwable cause) {
    if (!ended) {
      engine.events.emit(
          spec,
          engine.loop.now() - start,
          (listener, event) -> listener.onRenewalFailed(event, cause));
    }
  }

  /** Reports a loss, or a release if that is null. Only the first call counts. */
  void end(@Nullable LossReason loss, long endedAt) {
    if (ended) {
      return;
    }
    ended = true;
    warning.cancel();
    if (loss == null) {
      engine.events.emit(spec, endedAt - start, LockListener::onReleased);
    } else {
      engine.events.lost(spec, heldNames, endedAt - start, loss);
    }
  }

  private void warn(Throwable takenAt) {
    engine.events.heldTooLong(spec, engine.loop.now() - start, takenAt);
  }
}
