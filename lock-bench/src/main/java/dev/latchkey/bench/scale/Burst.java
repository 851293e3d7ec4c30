package dev.latchkey.bench.scale;

import dev.latchkey.LockHandle;
import dev.latchkey.bench.measure.Figures;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Asks for far more locks at once than a slow link can carry, beside a few holds. */
final class Burst {
  private static final int HOLDS = 20;

  private Burst() {}

  static void measure(ScaleRun run) throws Exception {
    int acquires = run.plan.size() * 5 / 2;
    // A hold whose renewals stop when the burst starts has run out well before the end.
    Duration length = run.plan.slowLease().multipliedBy(3).dividedBy(2);
    try (DistantClient client = DistantClient.onSlowLink(run)) {
      client.checkIsSlow();
      client.hold(HOLDS);

      var served = new AtomicInteger();
      for (int i = 0; i < acquires; i++) {
        client
            .locks
            .lock("burst-" + i)
            .acquireAsync(length)
            .thenCompose(LockHandle::releaseAsync)
            .thenRun(served::incrementAndGet);
      }
      Thread.sleep(length.toMillis());

      String label = "Burst of " + Figures.exact(acquires) + " acquires on a slow link: ";
      run.result.addViolations(label + "holds lost, of " + HOLDS, client.lostHolds());
      run.result.add(
          label + "locked and released in " + Figures.seconds(length) + " s",
          Figures.exact(served.get()));
    }
  }
}
