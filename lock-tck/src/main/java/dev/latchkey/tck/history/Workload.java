package dev.latchkey.tck.history;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInterruptedException;
import dev.latchkey.LockLostException;
import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Blocking;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One thread of a worker: an endless series of operations, all drawn from one seed. */
final class Workload implements Runnable {
  /** Few names, so that operations meet all the time. */
  static final List<String> NAMES = List.of("a", "b", "c");

  /** For more operations in the same time: enough names that a stalled holder stops few of them. */
  static final List<String> MORE_NAMES = IntStream.range(0, 40).mapToObj(i -> "n" + i).toList();

  static final Set<String> ALL_NAMES =
      Stream.concat(NAMES.stream(), MORE_NAMES.stream()).collect(Collectors.toUnmodifiableSet());

  private static final Duration RETAIN = Duration.ofMillis(50);

  /** Rests keep a run light on CPU. Half the operations take none, and so come in bursts. */
  private static final int LONGEST_REST_MILLIS = 60;

  private static final int LONGEST_DWELL_MILLIS = 10;

  /** Most waits are this short, or every thread would soon sit behind one stalled holder. */
  private static final Duration USUAL_WAIT = Duration.ofMillis(250);

  private enum Kind {
    PLAIN,
    FAIR,
    SHARED,
    WRITE,
    ALL_OF,
    ANY_OF
  }

  private enum Style {
    BLOCKING,
    ASYNC,
    TIMEOUT,
    CANCEL,
    INTERRUPT
  }

  private final String id;
  private final LockClient client;
  private final Witness witness;
  private final Duration patience;
  private final SplittableRandom random;
  private final boolean hurries;
  private final List<String> names;

  /** One that hurries takes no rest, and works on {@link #MORE_NAMES}. */
  Workload(
      String id,
      LockClient client,
      Witness witness,
      Duration patience,
      long seed,
      boolean hurries) {
    this.hurries = hurries;
    this.names = hurries ? MORE_NAMES : NAMES;
    this.id = id;
    this.client = client;
    this.witness = witness;
    this.patience = patience;
    this.random = new SplittableRandom(seed);
  }

  @Override
  public void run() {
    for (long count = 1; ; count++) {
      // Each operation has a generator of its own, so how one ends does not change the next.
      SplittableRandom dice = random.split();
      Kind kind = Kind.values()[dice.nextInt(Kind.values().length)];
      Style style =
          dice.nextInt(3) == 0
              ? Style.BLOCKING
              : Style.values()[dice.nextInt(Style.values().length)];
      String operation = id + ("#" + count + "/" + kind + "/" + style).toLowerCase(Locale.ROOT);
      try {
        Thread.sleep(upTo(hurries ? 1 : LONGEST_REST_MILLIS, dice));
        witness.ended(operation, perform(operation, kind, style, dice));
      } catch (InterruptedException | RuntimeException | Error e) {
        witness.failed(operation, e);
        return;
      }
    }
  }

  private Ending perform(String operation, Kind kind, Style style, SplittableRandom dice)
      throws InterruptedException {
    DistributedLock lock =
        choose(kind, dice).withRetain(dice.nextBoolean() ? RETAIN : Duration.ZERO);
    long dwellMillis = upTo(hurries ? 2 : LONGEST_DWELL_MILLIS, dice);
    Duration moment = Duration.ofMillis(upTo(LONGEST_DWELL_MILLIS, dice));
    Duration wait = dice.nextInt(8) == 0 && !hurries ? patience : USUAL_WAIT;
    try (LockHandle held = acquire(lock, style, wait, moment)) {
      LockMode mode = kind == Kind.SHARED ? LockMode.SHARED : LockMode.EXCLUSIVE;
      witness.use(operation, held, mode, dwellMillis);
    } catch (LockLostException e) {
      return Ending.LOST;
    } catch (LockBusyException e) {
      return Ending.BUSY;
    } catch (LockUnavailableException e) {
      System.err.println(e.getMessage());
      // A call can fail at once, and a spin of such calls would only swell the count.
      Thread.sleep(LONGEST_REST_MILLIS);
      return Ending.UNAVAILABLE;
    } catch (CancellationException | LockInterruptedException e) {
      return Ending.CANCELLED;
    }
    return Ending.RELEASED;
  }

  private DistributedLock choose(Kind kind, SplittableRandom dice) {
    String name = names.get(dice.nextInt(names.size()));
    List<String> pair = List.of(name, names.get(dice.nextInt(names.size())));
    return switch (kind) {
      case PLAIN -> client.lock(name);
      case FAIR -> client.fairLock(name);
      case SHARED -> client.readWriteLock(name).readLock();
      case WRITE -> client.readWriteLock(name).writeLock();
      case ALL_OF -> client.allOf(pair);
      case ANY_OF -> client.anyOf(pair);
    };
  }

  private static LockHandle acquire(
      DistributedLock lock, Style style, Duration wait, Duration moment)
      throws InterruptedException {
    return switch (style) {
      case BLOCKING -> lock.acquire(wait);
      case TIMEOUT -> lock.acquire(moment);
      case ASYNC -> join(lock.acquireAsync(wait));
      case CANCEL -> {
        CompletableFuture<LockHandle> pending = lock.acquireAsync(wait);
        Thread.sleep(moment.toMillis());
        pending.cancel(false);
        yield join(pending);
      }
      case INTERRUPT -> acquireUntilInterrupted(lock, wait, moment);
    };
  }

  private static LockHandle acquireUntilInterrupted(
      DistributedLock lock, Duration wait, Duration moment) {
    CompletableFuture<Void> interrupt =
        CompletableFuture.runAsync(
            Thread.currentThread()::interrupt,
            CompletableFuture.delayedExecutor(
                moment.toMillis(), TimeUnit.MILLISECONDS, Runnable::run));
    try {
      return lock.acquire(wait);
    } finally {
      // The interrupt must be spent here, or it would hit the next operation.
      Blocking.join(interrupt);
      Thread.interrupted();
    }
  }

  private static LockHandle join(CompletableFuture<LockHandle> pending) {
    try {
      return Blocking.join(pending);
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static long upTo(int longest, SplittableRandom dice) {
    return Math.max(0, dice.nextInt(-longest, longest));
  }
}
