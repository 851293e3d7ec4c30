package dev.latchkey.bench.scale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.bench.measure.Pause;
import dev.latchkey.spi.Failures;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The client of {@link FrozenStore}. It reads a URL, then a line when the store has been frozen and
 * one when it has been thawed, and answers each with lines of a name and a number.
 */
final class Flood {
  /** Three times the default of {@code maxWaiters}, and more than 256 MB can keep waiting. */
  static final int CALLS = 150_000;

  static final String HOLDING = "holding";
  static final String ACCEPTED = "accepted";
  static final String REFUSED = "refused";
  static final String FAILED = "failed";
  static final String RECOVERY_MILLIS = "recovery";

  private static final Duration WAIT = Duration.ofMinutes(10);

  private final Map<Integer, CompletableFuture<LockHandle>> waiting = new ConcurrentHashMap<>();
  private final AtomicInteger refused = new AtomicInteger();
  private final AtomicInteger failed = new AtomicInteger();

  private Flood() {}

  public static void main(String[] arguments) throws IOException {
    try {
      new Flood().run(new BufferedReader(new InputStreamReader(System.in, UTF_8)));
    } catch (RuntimeException e) {
      System.out.println(Failures.describe(e));
    }
    Runtime.getRuntime().halt(0);
  }

  private void run(BufferedReader orders) throws IOException {
    LockClient locks = Locks.connect(orders.readLine());
    LockHandle held = locks.lock("flood-held").acquire(WAIT);
    report(HOLDING, 1);

    orders.readLine();
    for (int i = 0; i < CALLS; i++) {
      watch(i, locks.lock("flood-" + i).acquireAsync(WAIT));
    }
    report(ACCEPTED, waiting.size());
    report(REFUSED, refused.get());
    report(FAILED, failed.get());

    orders.readLine();
    long thawedNanos = System.nanoTime();
    waiting.values().forEach(acquire -> acquire.cancel(false));
    lockOnceThereIsRoom(locks);
    report(RECOVERY_MILLIS, NANOSECONDS.toMillis(System.nanoTime() - thawedNanos));
    report(HOLDING, held.isHeld() ? 1 : 0);
  }

  private void watch(int number, CompletableFuture<LockHandle> acquire) {
    waiting.put(number, acquire);
    acquire.whenComplete(
        (hold, failure) -> {
          waiting.remove(number);
          if (failure == null) {
            hold.releaseAsync();
          } else {
            (isRefusal(failure) ? refused : failed).incrementAndGet();
          }
        });
  }

  /** A cancel frees its place a moment after it returns. */
  private static void lockOnceThereIsRoom(LockClient locks) {
    while (true) {
      try {
        locks.lock("flood-after").acquire(WAIT).close();
        return;
      } catch (LockUnavailableException e) {
        if (!isRefusal(e)) {
          throw e;
        }
        Pause.until(System.nanoTime() + 1_000_000);
      }
    }
  }

  private static boolean isRefusal(Throwable failure) {
    return Failures.unwrap(failure) instanceof LockUnavailableException unavailable
        && String.valueOf(unavailable.getMessage()).contains("maxWaiters");
  }

  private static void report(String name, long figure) {
    System.out.println(name + " " + figure);
  }
}
