package dev.latchkey.internal.config;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.Guarantee;
import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.time.Uninterruptibly;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.Ticket;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a store that was down when the client started. A thread keeps trying to open it,
 * and until then every call fails with the reason for the last failure.
 */
final class LazyStore implements LockStore {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");
  private static final long PAUSE_MILLIS = 500;

  /** A refusal lasts until an operator acts, and repeated logins can lock an account. */
  private static final long PAUSE_AFTER_REFUSAL_MILLIS = 5_000;

  private final Duration patience;
  private final Thread opener;
  private volatile @Nullable LockStore store;
  private volatile RuntimeException failure;
  private volatile boolean closed;

  private LazyStore(Supplier<LockStore> attempt, RuntimeException failure, StoreContext context) {
    this.failure = failure;
    this.patience = context.storeTimeout();
    this.opener = new Thread(() -> keepTrying(attempt), "latchkey-connect");
    opener.setDaemon(true);
  }

  /** Returns the store if the first attempt opens it, and throws if trying again cannot help. */
  static LockStore open(
      Supplier<LockStore> firstAttempt, Supplier<LockStore> attempt, StoreContext context) {
    try {
      return firstAttempt.get();
    } catch (LockUnavailableException e) {
      if (isRefusal(e)) {
        throw e;
      }
      LOG.log(Level.WARNING, "Starting without the store, and trying on: " + e.getMessage());
      LazyStore lazy = new LazyStore(attempt, e, context);
      lazy.opener.start();
      return lazy;
    }
  }

  @Override
  public Ticket ticket(Request request) {
    LockStore open = store;
    return open == null ? new EarlyTicket(request) : open.ticket(request);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return ifOpen(open -> open.claim(name, id, keep));
  }

  /** Throws while the store is not open, and the engine takes that as a failed call. */
  @Override
  public Optional<ClaimStore> claims() {
    LockStore open = store;
    if (open == null) {
      throw failure;
    }
    return open.claims();
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return ifOpen(open -> open.inspect(name, maxWaiters));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return ifOpen(open -> open.list(prefix, cursor));
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return ifOpen(open -> open.revoke(name, holderId));
  }

  @Override
  public CompletionStage<OptionalLong> fenceToken(String resource) {
    return ifOpen(open -> open.fenceToken(resource));
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return ifOpen(LockStore::highestToken);
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return ifOpen(open -> open.raiseTokenFloor(floor));
  }

  @Override
  public String shardOf(String name) {
    LockStore open = store;
    return open == null ? "" : open.shardOf(name);
  }

  @Override
  public int maxNamesAtOnce() {
    LockStore open = store;
    return open == null ? Integer.MAX_VALUE : open.maxNamesAtOnce();
  }

  @Override
  public Set<Guarantee> guarantees() {
    LockStore open = store;
    return open == null ? Set.of() : open.guarantees();
  }

  @Override
  public void close() {
    LockStore open;
    synchronized (this) {
      closed = true;
      open = store;
    }
    if (open == null) {
      opener.interrupt();
      Uninterruptibly.join(opener, patience.toNanos());
    } else {
      open.close();
    }
  }

  private <T> CompletionStage<T> ifOpen(Function<LockStore, CompletionStage<T>> call) {
    LockStore open = store;
    return open == null ? failedFuture(failure) : call.apply(open);
  }

  private void keepTrying(Supplier<LockStore> attempt) {
    while (!closed) {
      long pause = isRefusal(failure) ? PAUSE_AFTER_REFUSAL_MILLIS : PAUSE_MILLIS;
      try {
        Thread.sleep(ThreadLocalRandom.current().nextLong(pause / 2, pause));
        adopt(attempt.get());
        return;
      } catch (InterruptedException e) {
        return;
      } catch (LockUnavailableException e) {
        record(e);
      } catch (RuntimeException e) {
        // A missing guarantee, say, which an operator can still put right in the store.
        record(new StoreRefusedException(Failures.describe(e), e));
      }
    }
  }

  private void record(RuntimeException latest) {
    if (isRefusal(latest) && !isRefusal(failure) && !closed) {
      LOG.log(Level.ERROR, "The store answers, but cannot be used: " + latest.getMessage());
    }
    failure = latest;
  }

  private void adopt(LockStore opened) {
    synchronized (this) {
      if (!closed) {
        store = opened;
        return;
      }
    }
    opened.close();
  }

  private static boolean isRefusal(Throwable failure) {
    return Failures.find(failure, StoreRefusedException.class).isPresent();
  }

  /** A request that was made before the store was open. */
  private final class EarlyTicket implements Ticket {
    private final Request request;
    private @Nullable Ticket real;

    EarlyTicket(Request request) {
      this.request = request;
    }

    @Override
    public CompletionStage<Outcome> acquire() {
      return ifOpen(
          open -> {
            if (real == null) {
              real = open.ticket(request);
            }
            return real.acquire();
          });
    }

    @Override
    public CompletionStage<Renewal> renew() {
      return placed().renew();
    }

    @Override
    public CompletionStage<Void> amend(LockMode mode, String description) {
      return placed().amend(mode, description);
    }

    @Override
    public CompletionStage<Void> describeWaiting(String description) {
      return placed().describeWaiting(description);
    }

    @Override
    public CompletionStage<?> whenWanted() {
      return placed().whenWanted();
    }

    @Override
    public CompletionStage<Boolean> raiseTokenFloor(long floor) {
      return placed().raiseTokenFloor(floor);
    }

    @Override
    public CompletionStage<Release> release() {
      return real == null ? completedFuture(Release.NOT_FOUND) : real.release();
    }

    private Ticket placed() {
      return Objects.requireNonNull(real);
    }
  }
}
