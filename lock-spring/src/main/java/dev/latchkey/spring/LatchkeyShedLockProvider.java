package dev.latchkey.spring;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Blocking;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import net.javacrumbs.shedlock.core.AbstractSimpleLock;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;

/**
 * ShedLock's provider over a client.
 *
 * <p>{@code lockAtMostFor} is the hold's {@linkplain DistributedLock#withMaxHold limit}, though a
 * dead process's lock is free sooner, after a lease. {@code lockAtLeastFor} is a {@linkplain
 * LockClient#tryClaim claim}, so it stands even if the process exits. A lock cannot be extended.
 */
public final class LatchkeyShedLockProvider implements LockProvider {
  private final LockClient client;

  /** Creates a provider. */
  public LatchkeyShedLockProvider(LockClient client) {
    this.client = client;
  }

  /**
   * Makes one attempt. An empty result means that the task runs, or has just run, elsewhere.
   *
   * @throws LockUnavailableException if the store could not say
   */
  @Override
  public Optional<SimpleLock> lock(LockConfiguration task) {
    // A job that has both annotations, as it does on its way to @RunOnce, has this lock already.
    if (client.lock(task.getName()).isHeldByCurrentThread()) {
      return claim(task) ? Optional.of(() -> {}) : Optional.empty();
    }
    // The lock comes first: a claim taken while the last run goes on would cost the next its turn.
    Optional<SimpleLock> lock = tryAcquire(task).map(handle -> new TaskLock(task, handle));
    boolean claimed = false;
    try {
      claimed = lock.isPresent() && claim(task);
      return claimed ? lock : Optional.empty();
    } finally {
      if (!claimed) {
        lock.ifPresent(SimpleLock::unlock);
      }
    }
  }

  private boolean claim(LockConfiguration task) {
    return task.getLockAtLeastFor().toMillis() == 0
        || client.tryClaim(task.getName(), task.getLockAtLeastFor());
  }

  /** ShedLock's locks are not reentrant and have no thread, like an asynchronous hold. */
  private Optional<LockHandle> tryAcquire(LockConfiguration task) {
    DistributedLock lock = client.lock(task.getName()).withMaxHold(task.getLockAtMostFor());
    try {
      return Optional.of(Blocking.join(lock.acquireAsync(Duration.ZERO)));
    } catch (CompletionException e) {
      if (e.getCause() instanceof LockBusyException) {
        return Optional.empty();
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static final class TaskLock extends AbstractSimpleLock {
    private final LockHandle handle;

    TaskLock(LockConfiguration task, LockHandle handle) {
      super(task);
      this.handle = handle;
    }

    @Override
    protected void doUnlock() {
      try {
        handle.close();
      } catch (LockLostException ignored) {
        // To ShedLock an overrun is no error, and the client's listeners hear of the loss.
      }
    }
  }
}
