package dev.latchkey.micrometer;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.LockBusyException;
import dev.latchkey.LockDeadlockException;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.hooks.CallTracer;
import dev.latchkey.spi.Failures;
import io.micrometer.common.KeyValue;
import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The observations of one acquire: its wait, and then its hold. */
final class ObservedCall implements CallTracer.Spans {
  // ObservationThreadLocalAccessor has this key, but needs a library that is optional.
  private static final String REACTOR_KEY = "micrometer.observation";

  private static final int NAMES_SHOWN = 3;

  private final ObservationRegistry registry;
  private final String group;
  private final KeyValues tags;
  private final Observation wait;
  private final @Nullable Observation caller;
  private volatile @Nullable Observation hold;

  /** Begins the wait, on the caller's thread. */
  ObservedCall(
      ObservationRegistry registry,
      List<String> names,
      String group,
      LockMode mode,
      UnaryOperator<@Nullable Object> callerContext) {
    this.registry = registry;
    this.group = group;
    tags = KeyValues.of("group", group, "mode", label(mode), "outcome", KeyValue.NONE_VALUE);
    caller =
        callerContext.apply(REACTOR_KEY) instanceof Observation given
            ? given
            : registry.getCurrentObservation();
    wait = start("wait", names, KeyValues.empty(), caller);
  }

  @Override
  public void notAcquired(Throwable why) {
    Throwable cause = Failures.unwrap(why);
    if (cause instanceof LockDeadlockException) {
      stop(wait, "deadlock", cause);
    } else if (cause instanceof LockBusyException) {
      stop(wait, "busy", null);
    } else if (cause instanceof LockUnavailableException) {
      stop(wait, "unavailable", cause);
    } else {
      stop(wait, "cancelled", null);
    }
  }

  @Override
  public void acquired(LockHandle handle) {
    stop(wait, "acquired", null);
    // If the caller has a span but no observation, only the wait still knows its trace.
    Observation parent = requireNonNullElse(caller, wait);
    Observation started =
        start("hold", handle.names(), KeyValues.of("reason", KeyValue.NONE_VALUE), parent);
    hold = started;
    if (handle.names().size() == 1) {
      started.highCardinalityKeyValue("lock.token", Long.toString(handle.fencingToken()));
    }
  }

  @Override
  public void ended(@Nullable LockLostException loss) {
    Observation started = hold;
    if (started != null) {
      if (loss != null) {
        started.lowCardinalityKeyValue("reason", label(loss.reason()));
      }
      stop(started, loss == null ? "released" : "lost", loss);
    }
  }

  @Override
  public Runnable enter() {
    Observation started = hold;
    return started == null || started.isNoop() ? () -> {} : enter(started);
  }

  @Override
  public Map<Object, Object> context() {
    Observation started = hold;
    return started == null || started.isNoop() ? Map.of() : Map.of(REACTOR_KEY, started);
  }

  private Observation start(
      String step, List<String> names, KeyValues more, @Nullable Observation parent) {
    // Predicates and tracers look at the thread, which may be in another request or in none.
    Runnable leave =
        caller == null || caller.equals(registry.getCurrentObservation())
            ? () -> {}
            : enter(caller);
    try {
      return Observation.createNotStarted("latchkey.lock." + step, registry)
          .parentObservation(parent)
          .contextualName("lock " + step + " " + group)
          .lowCardinalityKeyValues(tags.and(more))
          .highCardinalityKeyValue("lock.name", describe(names))
          .start();
    } finally {
      leave.run();
    }
  }

  /** Micrometer leaves a scope on the thread if a handler throws as it is opened or closed. */
  @SuppressWarnings("MustBeClosedChecker") // The result closes it.
  private Runnable enter(Observation observation) {
    Observation.Scope before = registry.getCurrentObservationScope();
    Observation.Scope scope;
    try {
      scope = observation.openScope();
    } catch (Throwable thrown) {
      Observation.Scope halfOpen = registry.getCurrentObservationScope();
      if (halfOpen != null && !halfOpen.equals(before)) {
        close(halfOpen, before);
      }
      throw thrown;
    }
    return () -> close(scope, before);
  }

  private void close(Observation.Scope scope, Observation.@Nullable Scope before) {
    try {
      scope.close();
    } finally {
      registry.setCurrentObservationScope(before);
    }
  }

  private static void stop(Observation observation, String outcome, @Nullable Throwable error) {
    observation.lowCardinalityKeyValue("outcome", outcome);
    try {
      if (error != null) {
        observation.error(error);
      }
    } finally {
      observation.stop();
    }
  }

  private static String describe(List<String> names) {
    return names.size() > NAMES_SHOWN
        ? describe(names.subList(0, NAMES_SHOWN)) + " and " + (names.size() - NAMES_SHOWN) + " more"
        : String.join(", ", names);
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
