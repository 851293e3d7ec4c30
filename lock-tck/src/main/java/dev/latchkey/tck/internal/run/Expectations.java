package dev.latchkey.tck.internal.run;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Failures;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Assertions that a slow machine cannot fail: they wait for conditions and allow for stalls. */
public class Expectations {
  /** Added to every time limit, for the round trips and thread switches around what is timed. */
  private static final Duration ALLOWANCE = Duration.ofSeconds(1);

  private static final long MAX_POLL_MILLIS = 100;

  private final Duration patience;
  private final StallMeter stalls;

  Expectations(Duration patience, StallMeter stalls) {
    this.patience = patience;
    this.stalls = stalls;
  }

  /** Returns how long to wait for something that must happen. */
  public final Duration patience() {
    return patience;
  }

  public final void expect(boolean condition, String otherwise) {
    if (!condition) {
      throw new AssertionError(otherwise);
    }
  }

  public final void expectEqual(Object expected, Object actual, String what) {
    expect(expected.equals(actual), what + " should be " + expected + ", but was " + actual);
  }

  public final void expectRise(long earlier, long later, String when) {
    expect(later > earlier, "Token " + later + " followed token " + earlier + " " + when);
  }

  public final <E extends Throwable> E expectThrown(Class<E> type, String what, Threads.Step step) {
    try {
      step.run();
    } catch (Exception e) {
      Throwable thrown = Failures.unwrap(e);
      if (type.isInstance(thrown)) {
        return type.cast(thrown);
      }
      throw new AssertionError(what + " should throw " + type.getSimpleName() + ": " + thrown, e);
    }
    throw new AssertionError(what + " should throw " + type.getSimpleName() + ", but returned");
  }

  /** Waits for a stage, and throws what it failed with. */
  public final <T> T await(CompletionStage<T> stage, String what) throws Exception {
    try {
      // The extra lets an acquire that waits for the patience fail with its own message.
      return stage.toCompletableFuture().get(patience.plusSeconds(2).toNanos(), NANOSECONDS);
    } catch (TimeoutException e) {
      throw new AssertionError("Waited in vain for " + what, e);
    }
  }

  public final void eventually(String what, BooleanSupplier condition) {
    expect(happensWithin(patience, condition), "Waited in vain until " + what);
  }

  public final boolean happensWithin(Duration limit, BooleanSupplier condition) {
    Stopwatch watch = stopwatch();
    for (long millis = 2; !condition.getAsBoolean(); millis *= 2) {
      if (watch.elapsed().compareTo(limit) > 0) {
        return false;
      }
      millis = Math.min(millis, MAX_POLL_MILLIS);
      pause(Duration.ofMillis(millis));
    }
    return true;
  }

  /** Repeats a question until the store, which may be recovering from a fault, answers it. */
  public final <T> T answer(Supplier<T> question) {
    Stopwatch watch = stopwatch();
    while (true) {
      try {
        return question.get();
      } catch (LockUnavailableException e) {
        if (watch.elapsed().compareTo(patience) > 0) {
          throw e;
        }
        pause(Duration.ofMillis(MAX_POLL_MILLIS));
      }
    }
  }

  /** Lets time pass: for a lease to run out, or for something that must not happen. */
  public final void pause(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }

  public final Stopwatch stopwatch() {
    return new Stopwatch();
  }

  /** Times something from its creation on. */
  public final class Stopwatch {
    private final long startNanos = System.nanoTime();
    private final Duration stalledBefore = stalls.total();

    public Duration elapsed() {
      return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    /** Returns the time elapsed, less that for which this JVM was stalled. */
    public Duration running() {
      return elapsed().minus(stalls.total().minus(stalledBefore));
    }

    public void expectAtMost(Duration limit, String what) {
      expect(running().compareTo(limit.plus(ALLOWANCE)) <= 0, took(what, "most", limit));
    }

    public void expectAtLeast(Duration limit, String what) {
      expect(elapsed().compareTo(limit) >= 0, took(what, "least", limit));
    }

    private String took(String what, String bound, Duration limit) {
      return "%s took %d ms, and should take at %s %d ms"
          .formatted(what, elapsed().toMillis(), bound, limit.toMillis());
    }
  }
}
