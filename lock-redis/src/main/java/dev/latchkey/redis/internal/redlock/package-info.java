/** The store on a majority of independent servers. */
@NullMarked
package dev.latchkey.redis.internal.redlock;

import org.jspecify.annotations.NullMarked;
