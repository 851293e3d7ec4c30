package dev.latchkey.internal.hooks;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LossReason;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.events.Losses;
import dev.latchkey.internal.hooks.CallTracer.Spans;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The trace of one acquire. Whatever its tracer throws is logged, and harms no lock. */
public final class CallTrace {
  /** The trace of a client with no tracer, and of a re-entry. It does nothing. */
  public static final CallTrace NONE = new CallTrace(null);

  private static final System.Logger LOG = System.getLogger("dev.latchkey");
  private static final Scope NO_SCOPE = () -> {};
  private static final ThreadLocal<UnaryOperator<@Nullable Object>> CALLER_CONTEXT =
      new ThreadLocal<>();

  /** A handle that knows its trace. */
  public interface Traced {
    CallTrace trace();
  }

  /** Closed on the thread that opened it. */
  public interface Scope extends AutoCloseable {
    @Override
    void close();
  }

  private final @Nullable Spans spans;
  private final AtomicBoolean ended = new AtomicBoolean();

  private CallTrace(@Nullable Spans spans) {
    this.spans = spans;
  }

  /** Begins a wait, on the caller's thread. */
  public static CallTrace begin(@Nullable CallTracer tracer, LockSpec spec) {
    if (tracer == null) {
      return NONE;
    }
    UnaryOperator<@Nullable Object> context = requireNonNullElse(CALLER_CONTEXT.get(), key -> null);
    return guarded(() -> new CallTrace(tracer.begin(spec.names(), spec.mode(), context)), NONE);
  }

  /** Makes an acquire whose caller keeps its trace in a Reactor context, not on the thread. */
  public static <T> T from(UnaryOperator<@Nullable Object> callerContext, Supplier<T> acquire) {
    CALLER_CONTEXT.set(callerContext);
    try {
      return acquire.get();
    } finally {
      CALLER_CONTEXT.remove();
    }
  }

  public static CallTrace of(LockHandle handle) {
    return handle instanceof Traced traced ? traced.trace() : NONE;
  }

  public void notAcquired(Throwable why) {
    tell(each -> each.notAcquired(why));
  }

  /** Begins the hold, which a loss ends at once even if its handle is never closed. */
  public void acquired(LockHandle handle) {
    if (spans != null) {
      tell(each -> each.acquired(handle));
      handle.whenLost().thenAccept(reason -> ended(handle, reason));
    }
  }

  /** Ends the hold, by a release if there was no loss. Only the first call counts. */
  public void ended(LockHandle handle, @Nullable LossReason loss) {
    if (spans != null && ended.compareAndSet(false, true)) {
      LockLostException error =
          loss == null ? null : new LockLostException(Losses.describe(handle.names(), loss), loss);
      tell(each -> each.ended(error));
    }
  }

  /** Makes the hold the parent of this thread's work. Closing the scope twice does nothing. */
  public Scope enter() {
    if (spans == null) {
      return NO_SCOPE;
    }
    Runnable leave = guarded(spans::enter, () -> {});
    AtomicBoolean left = new AtomicBoolean();
    return () -> {
      if (left.compareAndSet(false, true)) {
        tell(ignored -> leave.run());
      }
    };
  }

  /** Returns the entries that make the hold the parent of the work in a Reactor context. */
  public Map<Object, Object> context() {
    return spans == null ? Map.of() : spans.context();
  }

  private void tell(Consumer<Spans> step) {
    try {
      if (spans != null) {
        step.accept(spans);
      }
    } catch (Throwable thrown) {
      report(thrown);
    }
  }

  private static <T> T guarded(Supplier<T> step, T otherwise) {
    try {
      return step.get();
    } catch (Throwable thrown) {
      report(thrown);
      return otherwise;
    }
  }

  private static void report(Throwable thrown) {
    LOG.log(Level.WARNING, "Tracing a lock failed; the lock is not affected", thrown);
  }
}
