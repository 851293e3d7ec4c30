package dev.latchkey.internal.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.QueuedRequest.View;
import dev.latchkey.internal.session.RequestDriver.JoinResult;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request's way through a queue. */
final class SessionTicket implements Ticket {
  /** The session keeps a waiter's place and a watch wakes it, so checks can be rare. */
  private static final Outcome QUEUED = Outcome.queued(Duration.ofMinutes(1));

  /** Behind this many local waiters, a newcomer follows one of them and lists nothing. */
  private static final int SHORT_QUEUE = 16;

  private static final CompletionStage<?> NO_JOIN = completedFuture(true);

  /** A ticket only ever moves down this list. */
  private enum State {
    NEW,
    /** A join has been sent, so the entry may exist. */
    JOINING,
    /** The entry is known. */
    WAITING,
    GRANTED,
    /** By the engine, or by an acquire that gave up. The entry may still exist. */
    RELEASED
  }

  private final Request request;
  private final SessionDriver session;
  private final RequestDriver driver;
  private final SessionWaiters waiters;
  private final SessionLock lock;

  // Only the engine's calls touch these two, and they come one at a time.
  private @Nullable CompletableFuture<Outcome> attempt;
  private boolean downgraded;

  // Replies touch the rest too, so the lock guards it.
  private State state = State.NEW;
  private CompletionStage<?> lastJoin = NO_JOIN;
  private @Nullable QueuedRequest queued;
  private @Nullable QueueEntry own;
  private long createdAt;
  private long offset;

  SessionTicket(Request request, SessionDriver session) {
    this.request = request;
    this.session = session;
    this.driver = session.request(request);
    this.waiters = session.waiters();
    this.lock = waiters.lock;
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    // Read before the state. Otherwise: this call reads JOINING, an attempt that had timed out
    // withdraws and ends, this call finds it settled, and joins again with nobody left to release.
    boolean isSettled = attempt != null && attempt.isDone();
    State now = state();
    if (now == State.RELEASED) {
      return withdraw();
    }
    if (now == State.GRANTED) {
      return renew().thenApply(this::outcome);
    }
    if (attempt == null && driver.hasSessionEnded()) {
      // Answering "gone" at once would have the engine spin until the driver has a new session.
      attempt = failedFuture(new IllegalStateException("There is no session with the store"));
    } else if (attempt == null || isSettled) {
      attempt = inSession(() -> advance(now), Outcome.gone()).toCompletableFuture();
    } else {
      attempt = attempt.thenCompose(this::lookAgainIfQueued);
    }
    return attempt.copy();
  }

  @Override
  public CompletionStage<Renewal> renew() {
    attempt = null;
    return inSession(() -> driver.confirmWithOthers(own()), Renewal.gone());
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    if (mode == LockMode.SHARED) {
      downgraded = true;
    } else if (downgraded) {
      return completedFuture(null);
    }
    return inSession(() -> driver.rewrite(own(), mode, description).thenApply(done -> true), false)
        .thenAccept(done -> {});
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    return amend(request.mode(), description);
  }

  @Override
  public CompletionStage<?> whenWanted() {
    return driver.whenJoinedBehind(own());
  }

  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    CompletionStage<Void> raised =
        lock.call(() -> TokenOffset.lastToken(createdAt, offset)) >= floor
            ? completedFuture(null)
            : TokenOffset.raise(session, floor, lock.call(() -> createdAt));
    // The entry goes, a rival is granted with the old offset, and only then the offset rises. So
    // the floor counts only if the entry is still there afterwards.
    return inSession(
        () -> raised.thenCompose(done -> driver.confirm(own())).thenApply(hold -> !hold.isGone()),
        false);
  }

  @Override
  public CompletionStage<Release> release() {
    boolean isRepeat = !lock.call(() -> moveTo(State.RELEASED));
    // A removal that overtook a join would find nothing, and the join would then make the entry.
    return lock.call(() -> lastJoin)
        .handle((joined, failure) -> true)
        .thenCompose(settled -> inSession(driver::remove, false))
        .thenApply(found -> found || isRepeat ? Release.RELEASED : Release.NOT_FOUND);
  }

  /**
   * Returns false, and changes nothing, if the ticket is already that far: an acquire times out,
   * the engine releases, and then the acquire's reply would make the request a waiter or a holder.
   */
  private boolean moveTo(State next) {
    lock.assertHeld();
    if (next.compareTo(state) <= 0) {
      return false;
    }
    state = next;
    if (next == State.GRANTED) {
      waiters.holders().put(this, request);
    } else if (next == State.RELEASED) {
      waiters.holders().remove(this);
    }
    if (queued != null && next.compareTo(State.WAITING) > 0) {
      queued.leave();
      queued = null;
    }
    return true;
  }

  private <T> CompletionStage<T> inSession(Supplier<CompletionStage<T>> step, T ifEnded) {
    lock.assertFree();
    if (driver.hasSessionEnded()) {
      return completedFuture(ifEnded);
    }
    return step.get()
        .exceptionallyCompose(
            failure -> driver.hasSessionEnded() ? completedFuture(ifEnded) : failedFuture(failure));
  }

  /**
   * An acquire finds a blocker and times out, the blocker goes, the engine is woken and asks again,
   * and then the first reply arrives. To answer "queued" with it would lose that wake-up.
   */
  private CompletionStage<Outcome> lookAgainIfQueued(Outcome late) {
    Optional<QueuedRequest> mine = lock.call(() -> Optional.ofNullable(queued));
    return late.kind() == Outcome.Kind.QUEUED && mine.isPresent()
        ? inSession(() -> look(mine.get()), Outcome.gone())
        : completedFuture(late);
  }

  /** Runs within the engine's call and with no attempt in flight, so the state cannot change. */
  private CompletionStage<Outcome> advance(State now) {
    if (now == State.NEW) {
      String key = driver.reserveKey();
      lock.run(
          () -> {
            queued = new QueuedRequest(waiters, key, request);
            moveTo(State.JOINING);
          });
    }
    QueuedRequest mine = lock.call(() -> requireNonNull(queued));
    if (now == State.WAITING) {
      return look(mine);
    }
    int company = lock.call(mine::company);
    CompletionStage<JoinResult> join =
        company == 0 ? driver.joinAlone() : driver.join(company < SHORT_QUEUE);
    lock.run(() -> lastJoin = join);
    return join.thenCompose(joined -> arrive(mine, joined));
  }

  private CompletionStage<Outcome> arrive(QueuedRequest mine, JoinResult joined) {
    QueueEntry entry = joined.entry();
    QueueRead listing = joined.listing();
    lock.run(
        () -> {
          own = entry;
          createdAt = joined.createdAt();
          offset = listing == null ? 0 : listing.offset();
          lastJoin = NO_JOIN;
          moveTo(State.WAITING);
        });
    if (joined.isKeyTaken() || (listing != null && listing.find(entry).isEmpty())) {
      return release().thenApply(done -> Outcome.gone());
    }
    if (listing != null) {
      boolean isBlocked = listing.entries().stream().anyMatch(other -> other.blocks(entry));
      if (!isBlocked && !joined.isPartial() && driver.hasTurn()) {
        return grant();
      }
      if (isBlocked && !request.mayQueue() && entry.mode() == LockMode.EXCLUSIVE) {
        return withdraw();
      }
    }
    lock.run(() -> mine.arrive(joined));
    return look(mine);
  }

  private CompletionStage<Outcome> look(QueuedRequest mine) {
    if (state() == State.RELEASED) {
      return completedFuture(Outcome.gone());
    }
    View view = lock.call(mine::nextView).orElse(null);
    if (view == null) {
      KnownQueue queue = lock.call(mine::beginListing);
      long last = lock.call(queue::lastArrival);
      // A shared listing may have been read before this request joined, and so may lack its entry.
      return queue
          .sharedListing
          .share(
              () ->
                  driver
                      .readQueueThrough(last)
                      .thenAccept(read -> lock.run(() -> queue.replace(read))))
          .thenCompose(done -> lock.call(mine::isListed) ? look(mine) : verify(mine, View.UNKNOWN));
    }
    if (view.isCertain()) {
      return view.ahead().isEmpty() ? takeTurn() : blocked();
    }
    return verify(mine, view);
  }

  private CompletionStage<Outcome> verify(QueuedRequest mine, View view) {
    QueueEntry entry = own();
    return driver
        .probe(entry, view.ahead())
        .thenCompose(
            found -> {
              if (found.find(entry).isEmpty()) {
                return completedFuture(Outcome.gone());
              }
              lock.run(() -> offset = found.offset());
              List<QueueEntry> blockers = lock.call(() -> mine.learn(view.ahead(), found));
              if (blockers.isEmpty()) {
                return view.isComplete() ? takeTurn() : look(mine);
              }
              boolean following = blockers.get(0).isSame(view.ahead().get(0));
              return following || !request.mayQueue() ? blocked() : look(mine);
            });
  }

  private CompletionStage<Outcome> blocked() {
    return request.mayQueue() ? completedFuture(QUEUED) : withdraw();
  }

  private CompletionStage<Outcome> withdraw() {
    return release().thenApply(done -> request.mayQueue() ? Outcome.gone() : Outcome.busy());
  }

  private CompletionStage<Outcome> takeTurn() {
    if (driver.hasTurn()) {
      return grant();
    }
    return driver
        .takeTurn()
        .thenCompose(
            turn ->
                switch (turn) {
                  case TAKEN -> grant();
                  case BLOCKED -> blocked();
                  case GONE -> completedFuture(Outcome.gone());
                });
  }

  private CompletionStage<Outcome> grant() {
    lock.run(() -> moveTo(State.GRANTED));
    OptionalLong validity = driver.recentValidity();
    return validity.isPresent()
        ? completedFuture(outcome(Renewal.validUntil(validity.getAsLong())))
        : driver.confirmWithOthers(own()).thenApply(this::outcome);
  }

  private Outcome outcome(Renewal hold) {
    if (hold.isGone()) {
      return Outcome.gone();
    }
    long token = lock.call(() -> TokenOffset.firstToken(createdAt, offset));
    return Outcome.granted(token, Outcome.MAX_SPAN, hold.validUntilNanos());
  }

  private State state() {
    return lock.call(() -> state);
  }

  private QueueEntry own() {
    return lock.call(() -> requireNonNull(own));
  }
}
