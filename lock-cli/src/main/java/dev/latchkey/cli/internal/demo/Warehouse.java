package dev.latchkey.cli.internal.demo;

/**
 * The demo's shared resource. Each call is atomic, but nothing ties a buyer's read to its write:
 * that is the lock's job. Like any fenced resource, it refuses a token below the largest it has
 * seen.
 */
final class Warehouse {
  private final int items;
  private long stock;
  private long largestToken;
  private int sold;
  private int refused;
  private int inside;
  private int mostAtOnce;

  Warehouse(int items) {
    this.items = items;
    this.stock = items;
  }

  /** Lets a buyer in, and returns the stock. From now on no earlier holder can change it. */
  synchronized long enter(long token) {
    largestToken = Math.max(largestToken, token);
    inside++;
    mostAtOnce = Math.max(mostAtOnce, inside);
    return stock;
  }

  /** Ships one item and stores what the buyer says is left, unless its token is stale. */
  synchronized void sell(long left, long token) {
    if (token < largestToken) {
      refused++;
    } else {
      stock = left;
      sold++;
    }
  }

  synchronized void leave() {
    inside--;
  }

  /** Checks all that a working lock promises of a race with more buyers than items. */
  synchronized void checkOrderlySellOut() {
    Demo.check(mostAtOnce == 1, mostAtOnce + " buyers were in at once");
    Demo.check(refused == 0, "a holder's token was below that of an earlier one");
    Demo.check(sold == items && stock == 0, sold + " of " + items + " items were sold");
  }

  synchronized int sold() {
    return sold;
  }

  synchronized int oversold() {
    return Math.max(0, sold - items);
  }

  synchronized int refused() {
    return refused;
  }

  synchronized int mostAtOnce() {
    return mostAtOnce;
  }
}
