/** Connections to one Redis server: opening, pipelining, replacing, and their errors. */
@NullMarked
package dev.latchkey.redis.internal.transport;

import org.jspecify.annotations.NullMarked;
