/** Finds out which server is the master of what, under Sentinel and in a Cluster. */
@NullMarked
package dev.latchkey.redis.internal.topology;

import org.jspecify.annotations.NullMarked;
