package dev.latchkey.cli.internal.demo;

import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.Signal;
import dev.latchkey.cli.internal.common.Store;
import dev.latchkey.spi.Durations;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * A flash sale in three scenes. The buyers live in {@link Shop} JVMs, and the stock in this JVM's
 * {@link Warehouse}, which measures every figure shown.
 */
final class Demo implements AutoCloseable {
  private static final int SHOPS = 4;
  private static final int ITEMS = 30;

  private final PrintWriter out;
  private final List<ShopProcess> shops = new ArrayList<>();

  Demo(Store store, PrintWriter out) {
    this.out = out;
    // Two demos on one store must not stand in each other's way.
    String lockName = "latchkey-demo:" + UUID.randomUUID();
    for (int i = 0; i < SHOPS; i++) {
      shops.add(new ShopProcess(store, lockName));
    }
  }

  /** Plays all scenes, and throws at the first sign that the lock failed. */
  void play(String storeName) {
    // In turn: on a small share of a core, four cold drivers at once would all miss their deadline.
    shops.forEach(shop -> shop.tell(Shop.Order.CONNECT, new Warehouse(0)));
    out.printf(
        "%d buyers in %d JVMs race for %d items, which another process keeps.%n",
        SHOPS * Shop.BUYERS, SHOPS, ITEMS);
    out.println("Each reads the stock, pays, and writes the stock back.");
    out.println("Store: " + storeName);
    race("1. Without the lock", Shop.Order.RACE_UNLOCKED);
    Warehouse locked = race("2. With the lock", Shop.Order.RACE_LOCKED);
    locked.checkOrderlySellOut();
    stall(shops.get(0), shops.get(1));
    out.printf("%nPassed: with the lock nothing was oversold, and the stale write was refused.%n");
  }

  private Warehouse race(String title, Shop.Order order) {
    out.printf("%n%s%n", title);
    var warehouse = new Warehouse(ITEMS);
    tellAll(order, warehouse);
    out.printf("   Most buyers in at once  %3d%n", warehouse.mostAtOnce());
    out.printf("   Sold                    %3d of %d%n", warehouse.sold(), ITEMS);
    out.printf("   Oversold                %3d%n", warehouse.oversold());
    return warehouse;
  }

  private void stall(ShopProcess first, ShopProcess second) {
    out.printf("%n3. A holder stalls past its lease of %s%n", Durations.format(Shop.SHORT_LEASE));
    var warehouse = new Warehouse(1);
    String staleToken = first.tell(Shop.Order.BEGIN_PURCHASE, warehouse);
    first.signal(Signal.STOP);
    long frozenAt = System.nanoTime();
    step(frozenAt, "A has the lock (token %s) and sees 1 item left.", staleToken);
    step(frozenAt, "A's JVM is frozen, as by a long pause.");

    String token = second.tell(Shop.Order.BUY_ONE, warehouse);
    check(warehouse.sold() == 1, "the next holder's token " + token + " was refused");
    step(frozenAt, "B gets the lock (token %s) and buys that item.", token);

    first.signal(Signal.CONT);
    boolean stillHeld = Boolean.parseBoolean(first.tell(Shop.Order.FINISH_PURCHASE, warehouse));
    step(frozenAt, "A wakes. isHeld() is %s, but A writes all the same.", stillHeld);
    check(!stillHeld, "two buyers held it at once");
    check(warehouse.refused() == 1, "the stale token " + staleToken + " was accepted");
    step(
        frozenAt,
        "The write is refused: A's token is older than B's. Sold %d of 1.",
        warehouse.sold());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void step(long sinceNanos, String format, Object... values) {
    out.printf(
        Locale.ROOT,
        "   %4.1f s  %s%n",
        (System.nanoTime() - sinceNanos) / 1e9,
        format.formatted(values));
  }

  static void check(boolean kept, String otherwise) {
    if (!kept) {
      throw new CommandFailure(ExitCode.FAILED, "The lock failed: " + otherwise);
    }
  }

  private void tellAll(Shop.Order order, Warehouse warehouse) {
    Executor threadEach = task -> new Thread(task, "latchkey-demo").start();
    shops.stream()
        .map(shop -> CompletableFuture.runAsync(() -> shop.tell(order, warehouse), threadEach))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Override
  public void close() {
    shops.forEach(ShopProcess::dismiss);
    shops.forEach(ShopProcess::awaitExit);
  }
}
