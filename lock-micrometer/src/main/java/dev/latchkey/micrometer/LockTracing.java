package dev.latchkey.micrometer;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockListener;
import dev.latchkey.internal.hooks.CallTracer;
import io.micrometer.observation.ObservationRegistry;

/**
 * Makes each wait and each hold an observation inside the caller's trace.
 *
 * <pre>{@code
 * LockClient locks = Locks.builder().url(url).listener(LockTracing.of(observations)).build();
 * }</pre>
 *
 * <p>The observations are {@code latchkey.lock.wait} and {@code latchkey.lock.hold}. Their
 * low-cardinality keys have a lock's group, as {@link LockMetrics} does, and never its name. A
 * handler that throws is logged, and does not affect the lock.
 *
 * <p>Pass the result to the builder as it is: inside another listener it does nothing. A client
 * uses only the first that it is given.
 */
public final class LockTracing {
  private LockTracing() {}

  /** Returns a listener that observes a client, with the default groups. */
  public static LockListener of(ObservationRegistry registry) {
    return tracer(registry, new Groups(null, Groups.DEFAULT_MAX));
  }

  /** Returns a listener that observes a client, with the same groups as its meters. */
  public static LockListener of(ObservationRegistry registry, LockMetrics metrics) {
    return tracer(registry, metrics.groups());
  }

  private static CallTracer tracer(ObservationRegistry registry, Groups groups) {
    requireNonNull(registry, "registry");
    return (names, mode, callerContext) ->
        new ObservedCall(registry, names, groups.of(names), mode, callerContext);
  }
}
