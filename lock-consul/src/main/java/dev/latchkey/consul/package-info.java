/**
 * Locks on Consul: {@code consul://} URLs, and {@link dev.latchkey.consul.ConsulSettings} for the
 * application's own HTTP client.
 */
@NullMarked
package dev.latchkey.consul;

import org.jspecify.annotations.NullMarked;
