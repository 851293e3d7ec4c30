package dev.latchkey.internal.record;

/**
 * What a client knows of the store's time at one instant. A deadline is set from the latest that it
 * can be, and enforced by the earliest, so that doubt only ever makes an entry last longer.
 *
 * @param nanos the instant, by the client's monotonic clock
 * @param earliest in epoch milliseconds; zero while the store's clock cannot be trusted
 * @param latest in epoch milliseconds
 */
record StoreTime(long nanos, long earliest, long latest) {}
