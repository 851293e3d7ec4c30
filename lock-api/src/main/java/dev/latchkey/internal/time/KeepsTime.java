package dev.latchkey.internal.time;

import dev.latchkey.spi.StoreUrl;

/** A provider whose stores have a time of their own, which their clients go by. */
public interface KeepsTime {
  /** Returns the time of the store at a URL. */
  TimeSource timeOf(StoreUrl url);
}
