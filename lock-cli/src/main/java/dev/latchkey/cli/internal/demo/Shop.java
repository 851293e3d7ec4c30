package dev.latchkey.cli.internal.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.DriverOutput;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.Store;
import dev.latchkey.cli.internal.common.StoreOptions;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A JVM of the demo's buyers. It reads {@link Order}s from standard input. While it carries one out
 * it writes {@link Message}s to standard output, where a {@link ShopProcess} answers them.
 */
final class Shop {
  static final int BUYERS = 25;

  /** The shortest session that a ZooKeeper server grants by default. */
  static final Duration SHORT_LEASE = Duration.ofSeconds(4);

  private static final Duration WAIT = Duration.ofSeconds(60);
  private static final Duration PAYMENT = Duration.ofMillis(10);
  private static final long NO_TOKEN = 0;

  enum Order {
    CONNECT,
    RACE_UNLOCKED,
    RACE_LOCKED,
    BUY_ONE,
    BEGIN_PURCHASE,
    FINISH_PURCHASE
  }

  enum Message {
    ENTER,
    SELL,
    LEAVE,
    DONE,
    FAILED
  }

  private final Scanner in = new Scanner(System.in, UTF_8);
  private final PrintWriter out = new PrintWriter(System.out, true, UTF_8);
  private final String lockName;
  private final Store store = new StoreOptions().store();

  private Shop(String lockName) {
    this.lockName = lockName;
  }

  public static void main(String[] args) {
    DriverOutput.silence();
    new Shop(args[0]).serve();
    System.exit(ExitCode.OK);
  }

  private void serve() {
    // Connecting waits for the first order.
    if (!in.hasNextLine()) {
      return;
    }
    try (LockClient locks = store.client().build()) {
      while (in.hasNextLine()) {
        done(carryOut(Order.valueOf(in.nextLine()), locks.lock(lockName)));
      }
    } catch (RuntimeException e) {
      CommandFailure failure = CommandFailure.of(e);
      out.println(Message.FAILED + " " + failure.exitCode() + " " + failure.getMessage());
    }
  }

  private Object carryOut(Order order, DistributedLock lock) {
    return switch (order) {
      case CONNECT -> "";
      case RACE_UNLOCKED -> race(() -> buy(NO_TOKEN));
      case RACE_LOCKED -> race(() -> buyUnder(lock));
      case BUY_ONE -> buyUnder(lock);
      case BEGIN_PURCHASE -> buyWithStall();
      case FINISH_PURCHASE -> throw new IllegalStateException("No purchase has begun");
    };
  }

  private long buyUnder(DistributedLock lock) {
    try (LockHandle held = lock.acquire(WAIT)) {
      buy(held.fencingToken());
      return held.fencingToken();
    }
  }

  private void buy(long token) {
    long stock = ask(Message.ENTER, token);
    if (stock > 0) {
      LockSupport.parkNanos(PAYMENT.toNanos());
      ask(Message.SELL, stock - 1, token);
    }
    ask(Message.LEAVE);
  }

  /** Stops for the next order between read and write, and returns what isHeld() then said. */
  private boolean buyWithStall() {
    try (LockClient locks = store.client().lease(SHORT_LEASE).build()) {
      LockHandle held = locks.lock(lockName).acquire(WAIT);
      long stock = ask(Message.ENTER, held.fencingToken());
      done(held.fencingToken());
      in.nextLine();
      boolean stillHeld = held.isHeld();
      ask(Message.SELL, stock - 1, held.fencingToken());
      // Unlike close(), this does not throw to report the loss.
      held.releaseAsync();
      return stillHeld;
    }
  }

  private int race(Runnable buyer) {
    var start = new Phaser(BUYERS);
    Executor threadEach = task -> new Thread(task, "buyer").start();
    Runnable together =
        () -> {
          start.arriveAndAwaitAdvance();
          buyer.run();
        };
    CompletableFuture.allOf(
            Stream.generate(() -> CompletableFuture.runAsync(together, threadEach))
                .limit(BUYERS)
                .toArray(CompletableFuture<?>[]::new))
        .join();
    return BUYERS;
  }

  private synchronized long ask(Message message, long... numbers) {
    out.println(
        message + LongStream.of(numbers).mapToObj(n -> " " + n).collect(Collectors.joining()));
    return Long.parseLong(in.nextLine());
  }

  private void done(Object result) {
    out.println(Message.DONE + " " + result);
  }
}
