package dev.latchkey.bench.scale;

import dev.latchkey.bench.measure.Figures;
import java.time.Duration;

/** Silences the connection that carries a client's renewals, while a new one would work. */
final class SilentConnection {
  private static final int HOLDS = 20;
  private static final Duration LEASE = Duration.ofSeconds(3);

  private SilentConnection() {}

  static void measure(ScaleRun run) throws Exception {
    try (DistantClient client = DistantClient.onFastLink(run, LEASE)) {
      client.hold(HOLDS);

      client.line.silenceBusiestAfter(LEASE.dividedBy(2));
      // ZooKeeper lengthens this lease to 4 s.
      Thread.sleep(LEASE.multipliedBy(3).dividedBy(2).toMillis());

      run.result.addViolations(
          "One silent connection, lease of %s s: holds lost, of %d"
              .formatted(Figures.seconds(LEASE), HOLDS),
          client.lostHolds());
    }
  }
}
