package dev.latchkey.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.LockTask;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.hooks.CallTrace;
import dev.latchkey.internal.hooks.Nesting;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.function.Function;

/** A lock object: turns each of the user's calls into one {@link Acquisition}. */
final class EngineLock implements DistributedLock, Nesting.Named {
  static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

  private final Acquisitions acquisitions;
  private final LockSpec spec;

  EngineLock(Acquisitions acquisitions, LockSpec spec) {
    acquisitions.store().ensureNotAdminOnly();
    this.acquisitions = acquisitions;
    this.spec = spec;
  }

  @Override
  public LockHandle acquire(Duration wait) {
    return new BlockingAcquire(acquisitions, spec, wait, true).keepingFlag();
  }

  @Override
  public Optional<LockHandle> tryAcquire(Duration wait) {
    try {
      return Optional.of(quietly(wait).keepingFlag());
    } catch (LockBusyException busy) {
      return Optional.empty();
    }
  }

  @Override
  @SuppressWarnings("try") // The scope works by being open.
  public <T, E extends Exception> T call(Duration wait, LockTask<T, E> task) throws E {
    requireNonNull(task, "task");
    try (LockHandle held = acquire(wait);
        CallTrace.Scope inHold = CallTrace.of(held).enter()) {
      return task.run(held);
    }
  }

  @Override
  public CompletableFuture<LockHandle> acquireAsync(Duration wait) {
    return new AsyncAcquire(acquisitions, spec, wait).start();
  }

  @Override
  public <T> CompletableFuture<T> callAsync(
      Duration wait, Function<LockHandle, ? extends CompletionStage<T>> task) {
    requireNonNull(task, "task");
    return new AsyncAcquire(acquisitions, spec, wait).run(task);
  }

  @Override
  public Optional<LockHandle> currentHold() {
    return acquisitions.handles().byThread().latest(spec).map(LockHandle.class::cast);
  }

  @Override
  public boolean isHeldByCurrentThread() {
    return currentHold().filter(LockHandle::isHeld).isPresent();
  }

  @Override
  public DistributedLock withMaxHold(Duration longest) {
    return new EngineLock(acquisitions, spec.withMaxHold(longest));
  }

  @Override
  public DistributedLock withRetain(Duration longest) {
    return new EngineLock(acquisitions, spec.withRetain(longest));
  }

  @Override
  public void lock() {
    quietly(FOREVER).uninterruptibly();
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    quietly(FOREVER).interruptibly();
  }

  @Override
  public boolean tryLock() {
    try {
      quietly(Duration.ZERO).uninterruptibly();
      return true;
    } catch (LockBusyException busy) {
      return false;
    }
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    try {
      quietly(Duration.ofNanos(unit.toNanos(time))).interruptibly();
      return true;
    } catch (LockBusyException busy) {
      return false;
    }
  }

  @Override
  public void unlock() {
    currentHold()
        .orElseThrow(() -> new IllegalMonitorStateException("This thread does not hold " + spec))
        .close();
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("A distributed lock has no conditions");
  }

  @Override
  public boolean needsNameOf(List<LockHandle> holds) {
    Set<String> held = new HashSet<>();
    for (LockHandle each : holds) {
      if (each instanceof Handle own && own.isOf(acquisitions.handles()) && own.isHeld()) {
        held.addAll(own.names());
      }
    }
    return spec.needsAll()
        ? spec.names().stream().anyMatch(held::contains)
        : held.containsAll(spec.names());
  }

  @Override
  public String toString() {
    return (spec.mode() == LockMode.SHARED ? "Read lock on " : "Lock on ") + spec;
  }

  /** For the calls that show no busy error, and so need not find out who holds the lock. */
  private BlockingAcquire quietly(Duration wait) {
    return new BlockingAcquire(acquisitions, spec, wait, false);
  }
}
