package dev.latchkey.internal.engine;

import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LockMode;
import dev.latchkey.LossReason;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.events.HoldEvents;
import dev.latchkey.internal.events.Losses;
import dev.latchkey.internal.hooks.CallTrace;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.internal.time.Uninterruptibly;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Printable;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user gets for one or more holds.
 *
 * <p>Any thread may decide how the handle ends, by releasing it or by seeing that its time is up.
 * The first decision stands, and its {@link HandleCloser} then acts on it, on the loop.
 */
final class Handle implements LockHandle, CallTrace.Traced {
  /** How a handle ended: by a loss, or by a release if that is null. */
  private record End(@Nullable LossReason loss) {}

  private static final End RELEASED = new End(null);

  private final Handles handles;
  private final LockSpec spec;
  private final List<Hold> holds;
  private final List<String> names;
  private final @Nullable Thread owner;
  private final long sequence;
  private final long maxHoldEnd;
  private final AtomicReference<@Nullable End> end = new AtomicReference<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final HandleCloser closer;
  private volatile CallTrace trace = CallTrace.NONE;

  /** Takes over holds that have been entered. Called on the loop. */
  Handle(
      Handles handles,
      LockSpec spec,
      List<String> names,
      List<Hold> holds,
      @Nullable Thread owner,
      List<HoldEvents> events) {
    this.handles = handles;
    this.spec = spec;
    this.holds = List.copyOf(holds);
    this.names = names;
    this.owner = owner;
    this.sequence = handles.nextSequence();
    this.maxHoldEnd = Nanos.plus(handles.loop().now(), spec.maxHoldNanos());
    this.closer = new HandleCloser(handles, this, this.holds, events);
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public long fencingToken() {
    if (holds.size() > 1) {
      throw new IllegalStateException(
          "Each name has its own token; call fencingToken(name) for " + spec);
    }
    return holds.get(0).token();
  }

  @Override
  public long fencingToken(String name) {
    return hold(name).token();
  }

  @Override
  public boolean isHeld() {
    return end() == null;
  }

  @Override
  public void ensureHeld() {
    End how = end();
    if (how != null) {
      LossReason loss = how.loss();
      throw loss != null ? lostError(loss) : new IllegalStateException(this + " has been released");
    }
  }

  @Override
  public CompletionStage<LossReason> whenLost() {
    return closer.whenLost();
  }

  @Override
  public CompletionStage<Void> releaseAsync() {
    CompletableFuture<Void> result = new CompletableFuture<>();
    try {
      boolean first = release();
      settled()
          .thenAcceptAsync(
              loss -> {
                trace.ended(this, loss.orElse(null));
                if (first && loss.isPresent()) {
                  result.completeExceptionally(lostError(loss.get()));
                }
                result.complete(null);
              },
              handles.callbacks());
    } catch (IllegalMonitorStateException e) {
      result.completeExceptionally(e);
    }
    return result;
  }

  @Override
  public void close() {
    if (release()) {
      Optional<LossReason> loss = Blocking.join(settled());
      trace.ended(this, loss.orElse(null));
      if (loss.isPresent()) {
        throw lostError(loss.get());
      }
    }
  }

  @Override
  public String toString() {
    return "The hold of " + LockSpec.describe(names);
  }

  @Override
  public CallTrace trace() {
    return trace;
  }

  /** Takes over the trace of the wait, before the caller gets this handle. Not for the loop. */
  void continueTrace(CallTrace ofWait) {
    trace = ofWait;
    ofWait.acquired(this);
  }

  boolean isOf(Handles client) {
    return handles == client;
  }

  /** Releases a handle that its caller never saw, and waits briefly for the store to hear. */
  void discard() {
    end.compareAndSet(null, RELEASED);
    handles.loop().execute(closer::settle);
    Uninterruptibly.await(settled(), Deadline.LAST_LOOK_NANOS);
  }

  /** Starts to watch for the handle's end. Called on the loop. */
  void watch() {
    closer.watch(maxHoldEnd);
  }

  LockMode mode() {
    return spec.mode();
  }

  long sequence() {
    return sequence;
  }

  boolean belongsTo(Thread thread) {
    return thread.equals(owner);
  }

  Stream<HoldEvents> eventsOf(String name) {
    return closer.eventsOf(name);
  }

  Stream<HoldEvents> events() {
    return closer.events();
  }

  CompletableFuture<Optional<LossReason>> settled() {
    return closer.settled();
  }

  Stream<Hold> holds() {
    return holds.stream();
  }

  Hold hold(String name) {
    int index = Collections.binarySearch(names, name);
    if (index < 0) {
      throw new IllegalArgumentException(this + " does not include " + Printable.quote(name));
    }
    return holds.get(index);
  }

  @Nullable LossReason lossReason() {
    End how = end();
    return how == null ? null : how.loss();
  }

  LockLostException lostError(LossReason reason) {
    return new LockLostException(
        Losses.describe(names, reason), reason, names.get(0), holds.get(0).token());
  }

  /** Ends this handle's holds, for their other handles too. Called on the loop. */
  void lose(LossReason reason) {
    end.compareAndSet(null, new End(reason));
    closer.settle();
  }

  /** Returns true to the call that released. */
  private boolean release() {
    if (owner != null && !belongsTo(Thread.currentThread()) && !closed.get()) {
      throw new IllegalMonitorStateException(
          this
              + " belongs to the thread "
              + Printable.quote(owner.getName())
              + "; use acquireAsync for a hold that any thread may release");
    }
    if (!closed.compareAndSet(false, true)) {
      return false;
    }
    if (owner != null) {
      handles.byThread().remove(this);
    }
    if (isHeld()) {
      end.compareAndSet(null, RELEASED);
    }
    handles.loop().execute(closer::settle);
    return true;
  }

  private @Nullable End end() {
    if (end.get() == null) {
      LossReason loss =
          maxHoldEnd != Nanos.NEVER && handles.loop().now() >= maxHoldEnd
              ? LossReason.MAX_HOLD
              : null;
      for (int i = 0; loss == null && i < holds.size(); i++) {
        loss = holds.get(i).lossReason();
      }
      if (loss != null) {
        end.compareAndSet(null, new End(loss));
      }
    }
    return end.get();
  }
}
