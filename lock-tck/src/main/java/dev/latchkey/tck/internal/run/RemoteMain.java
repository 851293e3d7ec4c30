package dev.latchkey.tck.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.spi.Failures;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;

/** The far end of a {@link RemoteClient}. It reads its settings and then orders, one a line. */
public final class RemoteMain {
  static final String ANSWER = "tck-answer";
  static final String FAILURE = "tck-failure";
  public static final int WAITERS = 8;

  /** What to do with a name. An order that acquires answers with the token. */
  public enum Order {
    HOLD,
    READ,
    TAKE_PERMIT,
    /** Answers whether an immediate try succeeded. */
    TRY,
    /** Sends {@link #WAITERS} fair requests, and does not wait for them. */
    QUEUE,
    CLAIM,
    /** Has the common pool's workers wait for a lock, and answers how many tasks ran at once. */
    CONTEND,
    IS_HELD,
    TELL_TIME
  }

  private final LockClient locks;
  private final Duration patience;
  private final Map<String, LockHandle> holds = new HashMap<>();

  private RemoteMain(LockClient locks, Duration patience) {
    this.locks = locks;
    this.patience = patience;
  }

  public static void main(String[] args) {
    try (var input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      Locks.Builder builder =
          Locks.builder()
              .url(input.readLine())
              .namespace(input.readLine())
              .lease(Duration.parse(input.readLine()))
              .storeTimeout(Duration.ofSeconds(10));
      Duration patience = Duration.parse(input.readLine());
      var remote = new RemoteMain(warmUp(builder, patience), patience);
      input.lines().forEach(remote::obey);
    } catch (IOException | RuntimeException e) {
      System.err.println(Failures.describe(e));
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  /** A cold JVM on a busy machine can miss a time limit while it loads a driver's classes. */
  private static LockClient warmUp(Locks.Builder builder, Duration patience) {
    try (var stalls = new StallMeter()) {
      var patiently = new Expectations(patience.multipliedBy(2), stalls);
      LockClient locks = patiently.answer(builder::build);
      // Classes load now, rather than while a short lease runs.
      patiently
          .answer(() -> locks.lock("child-warm-up").tryAcquire(patience))
          .ifPresent(LockHandle::releaseAsync);
      return locks;
    }
  }

  private void obey(String line) {
    String[] words = line.split(" ", 3);
    try {
      Object answer = perform(Order.valueOf(words[1]), words[2]);
      System.out.println(ANSWER + " " + words[0] + " " + answer);
    } catch (RuntimeException e) {
      System.out.println(FAILURE + " " + words[0] + " " + Failures.describe(e));
    }
  }

  private Object perform(Order order, String name) {
    return switch (order) {
      case HOLD -> hold(name, locks.lock(name));
      case READ -> hold(name, locks.readWriteLock(name).readLock());
      case TAKE_PERMIT -> hold(name, locks.semaphore(name, 2));
      case TRY -> locks.lock(name).tryLock();
      case QUEUE -> {
        for (int i = 0; i < WAITERS; i++) {
          locks.fairLock(name).acquireAsync(Duration.ofHours(1));
        }
        yield WAITERS;
      }
      case CLAIM -> locks.tryClaim(name, patience.multipliedBy(3));
      case CONTEND -> contend(name);
      case IS_HELD -> requireNonNull(holds.get(name)).isHeld();
      case TELL_TIME -> Instant.now();
    };
  }

  private int contend(String name) {
    try (var stalls = new StallMeter()) {
      var patiently = new Expectations(patience, stalls);
      return PoolTasks.contend(locks, name, ForkJoinPool.commonPool(), patiently);
    }
  }

  private long hold(String name, DistributedLock lock) {
    LockHandle held = lock.acquire(patience);
    holds.put(name, held);
    return held.fencingToken();
  }
}
