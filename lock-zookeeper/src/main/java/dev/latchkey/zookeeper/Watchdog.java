package dev.latchkey.zookeeper;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.apache.zookeeper.ZooKeeper;

/**
 * Moves a session to the next server when its own answers nothing. The driver would wait for two
 * thirds of the session timeout, which is just when every hold ends.
 *
 * <p>It counts heartbeats and not time, so that a pause of this process is not taken for silence.
 */
final class Watchdog {
  private static final int MIN_SILENT_BEATS = 2;

  /** After more, the session's validity could run out before it is proven anew. */
  private static final int MAX_SILENT_BEATS = 6;

  /** Moving fails the calls in flight, so a shorter stall is sat out unless a hold is at stake. */
  static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final Duration PATIENCE_WITH_RENEWAL = Duration.ofMillis(250);

  private final ZooKeeper handle;
  private int silentBeats;
  private int renewals;

  /** Grows with each move until a renewal succeeds, since the link may be slow and not silent. */
  private int beatsWithRenewal = MIN_SILENT_BEATS;

  Watchdog(ZooKeeper handle) {
    this.handle = handle;
  }

  /** Reports that a call has ended, in whatever way. */
  synchronized void answered() {
    silentBeats = 0;
  }

  /** Is less patient until a renewal has ended. */
  <T> CompletionStage<T> during(CompletionStage<T> renewal) {
    synchronized (this) {
      renewals++;
    }
    return renewal.whenComplete((result, failure) -> renewalEnded(failure == null));
  }

  /** Reports that a heartbeat is about to be sent. */
  void beat(Duration interval) {
    if (hasRunOutOfPatience(interval)) {
      // With TLS, closing can block for seconds, which the engine's thread must not.
      Thread closer =
          new Thread(() -> ServerRotation.dropConnection(handle), "latchkey-zookeeper-reconnect");
      closer.setDaemon(true);
      closer.start();
    }
  }

  private synchronized void renewalEnded(boolean succeeded) {
    renewals--;
    if (succeeded) {
      beatsWithRenewal = MIN_SILENT_BEATS;
    }
  }

  private synchronized boolean hasRunOutOfPatience(Duration interval) {
    if (!handle.getState().isConnected()) {
      silentBeats = 0;
      return false;
    }
    Duration silence = interval.multipliedBy(silentBeats);
    boolean risksHold =
        renewals > 0
            && silentBeats >= beatsWithRenewal
            && silence.compareTo(PATIENCE_WITH_RENEWAL) >= 0;
    boolean isLong =
        silentBeats >= (silence.compareTo(PATIENCE) >= 0 ? MIN_SILENT_BEATS : MAX_SILENT_BEATS);
    if (risksHold) {
      beatsWithRenewal = 2 * silentBeats;
    }
    silentBeats = risksHold || isLong ? 0 : silentBeats + 1;
    return risksHold || isLong;
  }
}
