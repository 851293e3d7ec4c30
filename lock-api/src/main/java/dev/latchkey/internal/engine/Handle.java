package dev.latchkey.internal.engine;

import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LockMode;
import dev.latchkey.LossReason;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.internal.time.Uninterruptibly;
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
 * The user's grip on some holds.
 *
 * <p>Any thread may decide how the handle ends, by releasing it or by seeing that its time is up.
 * The first decision stands, and its {@link Settlement} then acts on it, on the loop.
 */
final class Handle implements LockHandle {
  /** How a handle ended: by a loss, or by a release if that is null. */
  private record End(@Nullable LossReason loss) {}

  private static final End RELEASED = new End(null);

  private final Engine engine;
  private final LockSpec spec;
  private final List<Hold> holds;
  private final List<String> names;
  private final @Nullable Thread owner;
  private final long sequence;
  private final long maxHoldEnd;
  private final AtomicReference<@Nullable End> end = new AtomicReference<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Settlement settlement;

  private Handle(
      Engine engine, LockSpec spec, List<Hold> holds, Caller caller, List<Tenure> reentered) {
    this.engine = engine;
    this.spec = spec;
    this.holds = List.copyOf(holds);
    this.names = spec.needsAll() ? spec.names() : List.of(holds.get(0).name());
    this.owner = caller.owner();
    this.sequence = engine.nextSequence();
    this.maxHoldEnd = Nanos.plus(engine.loop.now(), spec.maxHoldNanos());
    List<Tenure> tenures =
        reentered.isEmpty() ? List.of(new Tenure(engine, spec, names, caller.stack())) : reentered;
    this.settlement = new Settlement(engine, this, spec, this.holds, tenures);
  }

  /**
   * Takes over holds that have been entered. Called on the loop.
   *
   * @param reentered the tenures of the thread's own holds, if the call took nothing else
   */
  static Handle open(
      Engine engine, LockSpec spec, List<Hold> holds, Caller caller, List<Tenure> reentered) {
    Handle handle = new Handle(engine, spec, holds, caller, reentered);
    handle.settlement.watch(handle.maxHoldEnd);
    return handle;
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
    return settlement.whenLost();
  }

  @Override
  public CompletionStage<Void> releaseAsync() {
    CompletableFuture<Void> result = new CompletableFuture<>();
    try {
      boolean first = release();
      settled()
          .thenAcceptAsync(
              loss -> {
                if (first && loss.isPresent()) {
                  result.completeExceptionally(lostError(loss.get()));
                }
                result.complete(null);
              },
              engine.callbacks);
    } catch (IllegalMonitorStateException e) {
      result.completeExceptionally(e);
    }
    return result;
  }

  @Override
  public void close() {
    if (release()) {
      Optional<LossReason> loss = settled().join();
      if (loss.isPresent()) {
        throw lostError(loss.get());
      }
    }
  }

  @Override
  public String toString() {
    return "The hold of " + LockSpec.describe(names);
  }

  /** Releases a handle that its caller never saw, and waits briefly for the store to hear. */
  void discard() {
    end.compareAndSet(null, RELEASED);
    engine.loop.execute(settlement::settle);
    Uninterruptibly.await(settled(), Deadline.LAST_LOOK_NANOS);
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

  Stream<Tenure> tenuresOf(String name) {
    return settlement.tenuresOf(name);
  }

  CompletableFuture<Optional<LossReason>> settled() {
    return settlement.settled();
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
    return new LockLostException(Losses.describe(names, reason), reason);
  }

  /** Ends this handle's holds, for their other handles too. Called on the loop. */
  void lose(LossReason reason) {
    end.compareAndSet(null, new End(reason));
    settlement.settle();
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
      engine.threadHandles.remove(this);
    }
    if (isHeld()) {
      end.compareAndSet(null, RELEASED);
    }
    engine.loop.execute(settlement::settle);
    return true;
  }

  private @Nullable End end() {
    if (end.get() == null) {
      LossReason loss =
          maxHoldEnd != Nanos.NEVER && engine.loop.now() >= maxHoldEnd ? LossReason.MAX_HOLD : null;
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
