/** The store on one master for each name: a single server, Sentinel or Cluster. */
@NullMarked
package dev.latchkey.redis.internal.single;

import org.jspecify.annotations.NullMarked;
