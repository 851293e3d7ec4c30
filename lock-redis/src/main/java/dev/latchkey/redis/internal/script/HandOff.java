package dev.latchkey.redis.internal.script;

/**
 * A grant that a release made to a waiter, as announced on its client's channel.
 *
 * @param deadline when the grant ends, in microseconds on the server's clock
 */
public record HandOff(long token, int span, long deadline) {}
