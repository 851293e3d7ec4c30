package dev.latchkey.spring.internal.job;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Runs the firings of one job that fall to this instance, and counts what became of each. */
final class Job {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  final AtomicLong runs = new AtomicLong();
  final AtomicLong failures = new AtomicLong();
  final AtomicLong skipsAsDone = new AtomicLong();
  final AtomicLong skipsAsRunning = new AtomicLong();
  final AtomicLong lastSuccessEpochMillis = new AtomicLong();

  private final String name;
  private final LockClient client;

  Job(String name, LockClient client) {
    this.name = name;
    this.client = client;
  }

  String name() {
    return name;
  }

  LockClient client() {
    return client;
  }

  /** Runs the work if the firing is still to be run, and nobody is running the job. */
  void fire(Firing firing, Runnable work) {
    try {
      // An instance with nothing to run keeps off the lock. Otherwise one with a slow clock could
      // hold it for an old firing just as another asks for the new one, and both would skip.
      if (!firing.isDue()) {
        skip(skipsAsDone, "another run has taken this firing");
      } else if (tryRun(firing, work)) {
        lastSuccessEpochMillis.set(System.currentTimeMillis());
      }
    } catch (RuntimeException | Error e) {
      failures.incrementAndGet();
      throw e;
    }
  }

  private boolean tryRun(Firing firing, Runnable work) {
    Optional<LockHandle> lock = client.lock(name).tryAcquire(Duration.ZERO);
    if (lock.isEmpty()) {
      skip(skipsAsRunning, "it is running");
      return false;
    }
    // The method's own @Locked re-enters this hold, and decides whether a loss fails the run.
    try (Hold hold = new Hold(lock.get())) {
      if (!firing.take()) {
        skip(skipsAsDone, "another run has taken this firing");
        return false;
      }
      hold.handle().ensureHeld();
      runs.incrementAndGet();
      try {
        work.run();
      } finally {
        firing.finish();
      }
      return true;
    }
  }

  private void skip(AtomicLong count, String reason) {
    count.incrementAndGet();
    LOG.log(System.Logger.Level.DEBUG, "Skipped the job {0}: {1}", name, reason);
  }

  private record Hold(LockHandle handle) implements AutoCloseable {
    @Override
    public void close() {
      try {
        handle.close();
      } catch (LockLostException ignored) {
        // The work may have been committed. The client's listeners hear of the loss.
      }
    }
  }
}
