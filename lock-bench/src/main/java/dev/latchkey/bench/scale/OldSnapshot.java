package dev.latchkey.bench.scale;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.bench.measure.Figures;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;

/** How an open snapshot, which keeps PostgreSQL from dropping dead rows, slows one busy name. */
final class OldSnapshot {
  private static final int SAMPLE = 640;

  private OldSnapshot() {}

  static void measure(ScaleRun run) throws SQLException {
    String url = run.servers.url(run.servers.ports());
    if (!url.startsWith("jdbc:postgresql:")) {
      return;
    }
    int locks = run.plan.size() * 4 / 5;
    try (LockClient client = run.client().build();
        Connection reader = DriverManager.getConnection(url);
        Statement statement = reader.createStatement()) {
      microsEach(client.lock("warm-up"), locks / 2);
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      for (Duration retain : List.of(Duration.ZERO, Duration.ofSeconds(1))) {
        DistributedLock lock = client.lock("busy-" + retain).withRetain(retain);
        double first = microsEach(lock, SAMPLE);
        microsEach(lock, locks);
        run.result.addGrowth(
            "Under an old snapshot%s: µs for a lock, at first → after %s"
                .formatted(retain.isZero() ? "" : ", with `retain`", Figures.exact(locks)),
            first,
            microsEach(lock, SAMPLE));
      }
    }
  }

  private static double microsEach(DistributedLock lock, int count) {
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      lock.acquire(Duration.ofSeconds(10)).close();
    }
    return (System.nanoTime() - start) / 1e3 / count;
  }
}
