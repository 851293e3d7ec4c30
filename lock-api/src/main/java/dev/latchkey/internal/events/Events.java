package dev.latchkey.internal.events;

import dev.latchkey.Deadlock;
import dev.latchkey.LockActivity;
import dev.latchkey.LockEvent;
import dev.latchkey.LockListener;
import dev.latchkey.LockMode;
import dev.latchkey.LossReason;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.hooks.CallTrace;
import dev.latchkey.internal.hooks.CallTracer;
import dev.latchkey.spi.Durations;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Tells the listeners and the log what happens: in order, and never on the loop. */
public final class Events {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  /** Past this, events are dropped rather than let a stuck listener fill the heap. */
  private static final int MAX_BACKLOG = 100_000;

  private record Event(List<String> names, LockMode mode, Duration elapsed) implements LockEvent {}

  private final Context context;
  private final List<LockListener> listeners;
  private final @Nullable CallTracer tracer;
  private final Executor callbacks;
  private final Queue<Runnable> backlog = new ConcurrentLinkedQueue<>();
  private final AtomicInteger backlogSize = new AtomicInteger();

  /** Creates the events of a client, which {@code callbacks} delivers. */
  public Events(Context context, Executor callbacks) {
    this.context = context;
    List<LockListener> all = context.settings().listeners();
    this.listeners = all.stream().filter(each -> !(each instanceof CallTracer)).toList();
    this.tracer =
        (CallTracer) all.stream().filter(CallTracer.class::isInstance).findFirst().orElse(null);
    this.callbacks = callbacks;
  }

  /**
   * Begins the events of a new hold.
   *
   * @param takenAt where the call was made, if long holds are to be reported
   */
  public HoldEvents ofHold(LockSpec spec, List<String> heldNames, @Nullable Throwable takenAt) {
    return new HoldEvents(this, spec, heldNames, takenAt);
  }

  /** Begins the trace of an acquire, on the caller's thread. */
  public CallTrace trace(LockSpec spec) {
    return CallTrace.begin(tracer, spec);
  }

  /** Tells the listeners of one event. For any thread. */
  public void emit(LockSpec spec, long elapsedNanos, BiConsumer<LockListener, LockEvent> method) {
    if (!listeners.isEmpty()) {
      LockEvent event = of(spec, elapsedNanos);
      enqueue(() -> listeners.forEach(listener -> guarded(() -> method.accept(listener, event))));
    }
  }

  /** Returns what a listener is told of a lock. */
  public static LockEvent of(LockSpec spec, long elapsedNanos) {
    return new Event(spec.names(), spec.mode(), Duration.ofNanos(elapsedNanos));
  }

  /** Tells the listeners of the new client. */
  public void opened(LockActivity activity) {
    listeners.forEach(listener -> enqueue(() -> listener.onOpened(activity)));
  }

  /** Tells the log and the listeners of a deadlock that a wait is in. */
  public void deadlock(LockSpec spec, long waitedNanos, Deadlock deadlock) {
    enqueue(() -> LOG.log(Level.WARNING, deadlock::toString));
    emit(spec, waitedNanos, (listener, event) -> listener.onDeadlock(event, deadlock));
  }

  Context context() {
    return context;
  }

  void lost(LockSpec spec, List<String> heldNames, long heldNanos, LossReason reason) {
    enqueue(() -> LOG.log(Level.WARNING, () -> Losses.describe(heldNames, reason)));
    emit(spec, heldNanos, (listener, event) -> listener.onLost(event, reason));
  }

  void heldTooLong(LockSpec spec, long heldNanos, Throwable takenAt) {
    String held = Durations.format(Duration.ofNanos(heldNanos));
    enqueue(
        () ->
            LOG.log(
                Level.WARNING, () -> "The lock " + spec + " has been held for " + held, takenAt));
    emit(spec, heldNanos, (listener, event) -> listener.onHeldTooLong(event, takenAt));
  }

  private void enqueue(Runnable delivery) {
    if (backlogSize.get() < MAX_BACKLOG) {
      backlog.add(delivery);
      if (backlogSize.getAndIncrement() == 0) {
        callbacks.execute(this::deliverAll);
      }
    }
  }

  private void deliverAll() {
    do {
      guarded(backlog.remove());
    } while (backlogSize.decrementAndGet() > 0);
  }

  private static void guarded(Runnable userCode) {
    try {
      userCode.run();
    } catch (Throwable thrown) {
      LOG.log(Level.WARNING, "A lock listener threw", thrown);
    }
  }
}
