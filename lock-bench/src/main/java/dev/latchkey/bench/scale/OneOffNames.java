package dev.latchkey.bench.scale;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.bench.measure.Figures;
import dev.latchkey.bench.measure.Meters;
import java.util.stream.IntStream;

/**
 * Locks many names once each. The first half fills whatever has a fixed size, so what the second
 * half adds to the store and the heap is a leak.
 */
final class OneOffNames {
  private static final int IN_FLIGHT = 500;

  /** A leak is an entry or an object for each name. These bounds are far below either. */
  private static final double MAX_ENTRIES_PER_NAME = 0.05;

  private static final double MAX_BYTES_PER_NAME = 16;

  /** Lets a store finish its clean-up, which on ZooKeeper begins after an idle second. */
  private static final long SETTLE_MILLIS = 2000;

  private record Residue(long entries, long heapBytes) {}

  private OneOffNames() {}

  static void measure(ScaleRun run) throws Exception {
    int half = run.plan.size() * 5;
    try (LockClient locks = run.client().build()) {
      Residue first = useNames(run, locks, 0, half);
      Residue second = useNames(run, locks, half, half);
      String sizes = Figures.exact(half) + " → " + Figures.exact(2L * half) + " one-off names: ";
      run.result.add(
          sizes + "entries left in the store",
          Figures.judged(
              Figures.exact(first.entries()) + " → " + Figures.exact(second.entries()),
              second.entries() - first.entries() <= MAX_ENTRIES_PER_NAME * half));
      run.result.add(
          sizes + "live heap, MB",
          Figures.judged(
              Figures.rounded(first.heapBytes() / 1e6)
                  + " → "
                  + Figures.rounded(second.heapBytes() / 1e6),
              second.heapBytes() - first.heapBytes() <= MAX_BYTES_PER_NAME * half));
    }
  }

  private static Residue useNames(ScaleRun run, LockClient locks, int first, int count)
      throws Exception {
    for (int from = first; from < first + count; from += IN_FLIGHT) {
      run.awaitAll(
          IntStream.range(from, Math.min(from + IN_FLIGHT, first + count))
              .mapToObj(
                  i ->
                      locks
                          .lock("order-" + i)
                          .acquireAsync(run.plan.patience())
                          .thenCompose(LockHandle::releaseAsync))
              .toList());
    }
    Thread.sleep(SETTLE_MILLIS);
    return new Residue(run.servers.entryCount(), Meters.liveHeapBytes());
  }
}
