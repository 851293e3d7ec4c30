package dev.latchkey.bench.scale;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.bench.measure.Figures;
import dev.latchkey.tck.fault.ChildJvm;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Freezes the store under a {@link Flood} of acquires, which runs in a JVM with a small heap. */
final class FrozenStore {
  private static final List<String> JVM_OPTIONS =
      List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError");

  private final ScaleRun run;
  private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();

  private FrozenStore(ScaleRun run) {
    this.run = run;
  }

  static void measure(ScaleRun run) throws InterruptedException {
    new FrozenStore(run).measure();
  }

  private void measure() throws InterruptedException {
    String label = "Frozen store, " + Figures.exact(Flood.CALLS) + " acquires in 256 MB: ";
    try (ChildJvm flood = ChildJvm.start(Flood.class, JVM_OPTIONS, lines::add)) {
      flood.whenEnded().thenRun(() -> lines.add("its JVM ended"));
      flood.send(run.servers.url(run.servers.ports()));
      figure(flood, Flood.HOLDING);
      run.servers.freeze();
      try {
        flood.send("frozen");
        run.result.add(label + "accepted", Figures.exact(figure(flood, Flood.ACCEPTED)));
        run.result.add(label + "refused", Figures.exact(figure(flood, Flood.REFUSED)));
        run.result.addViolations(label + "failed otherwise", figure(flood, Flood.FAILED));
      } finally {
        run.servers.thaw();
      }
      flood.send("thawed");
      run.result.add(
          "Frozen store: the next lock after the thaw, s",
          Figures.rounded(figure(flood, Flood.RECOVERY_MILLIS) / 1e3));
      run.result.addViolations("Frozen store: holds lost, of 1", 1 - figure(flood, Flood.HOLDING));
    }
  }

  private long figure(ChildJvm flood, String name) throws InterruptedException {
    String line = lines.poll(run.plan.patience().toNanos(), NANOSECONDS);
    if (line == null || !line.startsWith(name + " ")) {
      throw new IllegalStateException(
          "The client did not report '%s': %s. %s"
              .formatted(
                  name,
                  line == null ? "it took too long" : line,
                  flood.errorTail().lines().findFirst().orElse("")));
    }
    return Long.parseLong(line.substring(name.length() + 1));
  }
}
