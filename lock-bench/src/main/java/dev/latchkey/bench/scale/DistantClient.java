package dev.latchkey.bench.scale;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.bench.measure.DelayLine;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;

/** A client that reaches the store through a {@link DelayLine}, and the locks that it keeps. */
final class DistantClient implements AutoCloseable {
  /** Taken at a time, so that taking the holds is no burst of its own. */
  private static final int STEP = 250;

  final DelayLine line;
  final LockClient locks;

  private final ScaleRun run;
  private final List<LockHandle> holds = new ArrayList<>();

  private DistantClient(ScaleRun run, Duration roundTrip, Locks.Builder settings)
      throws IOException {
    this.run = run;
    this.line = run.servers.line(roundTrip);
    try {
      this.locks =
          settings
              .url(run.servers.url(line.ports()))
              // What an earlier case has left behind is not in the way.
              .namespace(UUID.randomUUID().toString().substring(0, 8))
              .closeGrace(Duration.ZERO)
              .build();
    } catch (RuntimeException e) {
      line.close();
      throw e;
    }
  }

  /** Keeps the proportions of the defaults, a lease of 30 s and a timeout of 5 s, to 400 ms. */
  static DistantClient onSlowLink(ScaleRun run) throws IOException {
    Duration lease = run.plan.slowLease();
    // A SQL schema takes many round trips to create.
    run.client().build().close();
    return new DistantClient(
        run, roundTrip(run), Locks.builder().lease(lease).storeTimeout(lease.dividedBy(6)));
  }

  static DistantClient onFastLink(ScaleRun run, Duration lease) throws IOException {
    return new DistantClient(run, Duration.ZERO, Locks.builder().lease(lease));
  }

  static Duration roundTrip(ScaleRun run) {
    return run.plan.slowLease().dividedBy(75);
  }

  /** Takes locks and keeps them. */
  void hold(int count) throws Exception {
    while (holds.size() < count) {
      List<CompletableFuture<LockHandle>> asked =
          IntStream.range(holds.size(), Math.min(count, holds.size() + STEP))
              .mapToObj(i -> locks.lock("held-" + i).acquireAsync(run.plan.patience()))
              .toList();
      run.awaitAll(asked);
      asked.forEach(hold -> holds.add(hold.join()));
    }
  }

  /** Fails a case whose client has found a way around the line, and so would pass for nothing. */
  void checkIsSlow() {
    long started = System.nanoTime();
    locks.lock("probe").acquire(run.plan.patience()).close();
    if (System.nanoTime() - started < roundTrip(run).toNanos()) {
      throw new IllegalStateException("The client does not go through the slow link");
    }
  }

  long lostHolds() {
    return holds.stream().filter(hold -> !hold.isHeld()).count();
  }

  @Override
  public void close() throws IOException {
    // Closing warns of each hold that it ends.
    Logger log = Logger.getLogger("dev.latchkey");
    Level usual = log.getLevel();
    log.setLevel(Level.OFF);
    try (line) {
      locks.close();
    } finally {
      log.setLevel(usual);
    }
  }
}
