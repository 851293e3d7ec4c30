package dev.latchkey.internal.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request's way through a queue. A subclass supplies the store's commands. */
public abstract class QueueTicket implements Ticket {
  /*
   * Entries only ever join behind, so one listing that has a request's own entry names everything
   * that can block it. The session's waiters share such listings in the waiting room. A waiter
   * follows the nearest entry that blocks it, and when that goes, reads only the few others that
   * the room has not yet seen go. The cost of a hand-off thus does not grow with the queue.
   */

  /** The session keeps a waiter's place and a watch wakes it, so checks can be rare. */
  private static final Outcome QUEUED = Outcome.queued(Duration.ofMinutes(1));

  /**
   * The answer to {@link #join}.
   *
   * @param entry the request's entry
   * @param createdAt the revision that created it
   * @param listing the whole queue, if it was read
   * @param isKeyTaken whether the entry is an earlier request's, so that this one counts as gone
   */
  public record Arrival(
      QueueEntry entry, long createdAt, @Nullable Reading listing, boolean isKeyTaken) {
    /** The request has its entry. */
    public Arrival(QueueEntry entry, long createdAt, @Nullable Reading listing) {
      this(entry, createdAt, listing, false);
    }

    /** An earlier request's entry has this request's key. */
    public static Arrival keyTakenBy(QueueEntry earlier) {
      return new Arrival(earlier, earlier.position(), null, true);
    }
  }

  private final Request request;
  private final WaitingRoom room;
  private final String queue;
  private volatile @Nullable CompletableFuture<Outcome> attempt;
  private volatile @Nullable CompletionStage<?> joining;
  private volatile @Nullable Place place;
  private volatile @Nullable QueueEntry own;
  private volatile long createdAt;
  private volatile long offset;
  private volatile boolean granted;
  private volatile boolean downgraded;
  private volatile boolean released;

  /**
   * Creates the ticket.
   *
   * @param queue what the keys of this name's entries have before their last slash
   */
  protected QueueTicket(Request request, WaitingRoom room, String queue) {
    this.request = request;
    this.room = room;
    this.queue = queue;
  }

  /**
   * Makes the entry, or finds the one that an earlier call made. Never called twice at once, nor
   * after it has succeeded.
   *
   * @param list whether it is worth reading the queue in the same round trip
   */
  protected abstract CompletionStage<Arrival> join(boolean list);

  /** Reads the whole queue as of one instant. A writer's downgrade may be missing. */
  protected abstract CompletionStage<Reading> list();

  /**
   * Reads some entries, then the token offset together with this request's own entry. If the
   * request may queue, the room must hear of the next change to the first of them.
   */
  protected abstract CompletionStage<Reading> probe(List<QueueEntry> ahead);

  /** Returns whether the session that the entry lives on is known to have ended. */
  protected abstract boolean hasSessionEnded();

  /** Returns until when the session is safe, if the store has confirmed it lately. */
  protected abstract OptionalLong recentValidity();

  /** Has a majority of the store confirm the session and this request's own entry. */
  protected abstract CompletionStage<Renewal> confirm();

  /** Does as {@link #confirm}, through the session's {@link RollCall} where that is safe. */
  protected abstract CompletionStage<Renewal> confirmWithOthers();

  /** Replaces the value of this request's own entry, if that exists. */
  protected abstract CompletionStage<?> rewrite(LockMode mode, String description);

  /** Removes whatever {@link #join} may have made, and gives whether it found anything. */
  protected abstract CompletionStage<Boolean> remove();

  /** Returns the namespace's token offset. */
  protected abstract TokenOffset tokenOffset();

  /**
   * Returns what tells this request from the session's others in the queue. In a store that makes
   * announcements, it must be the last segment of the entry's key. Called before {@link #join}.
   */
  protected String segment() {
    return request.id();
  }

  /** Returns the request. */
  protected final Request request() {
    return request;
  }

  /** Returns the key of the queue. */
  protected final String queue() {
    return queue;
  }

  /** Returns the entry, once {@link #join} has succeeded. */
  protected final QueueEntry own() {
    return requireNonNull(own);
  }

  @Override
  public final CompletionStage<Outcome> acquire() {
    CompletableFuture<Outcome> current = attempt;
    // Read before the flags, which a call that timed out may set as it ends.
    boolean isSettled = current != null && current.isDone();
    if (released) {
      return withdraw();
    }
    if (granted) {
      return renew().thenApply(this::outcome);
    }
    if (current == null && hasSessionEnded()) {
      // Answering "gone" at once would have the engine spin until the driver has a new session.
      current = failedFuture(new IllegalStateException("There is no session with the store"));
      attempt = current;
    } else if (current == null || isSettled) {
      current = inSession(this::advance, Outcome.gone()).toCompletableFuture();
      attempt = current;
    } else {
      current = current.thenCompose(this::lookAgainIfQueued);
      attempt = current;
    }
    return current.copy();
  }

  @Override
  public final CompletionStage<Renewal> renew() {
    attempt = null;
    return inSession(this::confirmWithOthers, Renewal.gone());
  }

  @Override
  public final CompletionStage<Void> amend(LockMode mode, String description) {
    if (mode == LockMode.SHARED) {
      downgraded = true;
    } else if (downgraded) {
      return completedFuture(null);
    }
    return inSession(() -> rewrite(mode, description).thenApply(v -> 0), 0).thenAccept(done -> {});
  }

  @Override
  public final CompletionStage<Boolean> raiseTokenFloor(long floor) {
    CompletionStage<Void> raised =
        TokenOffset.lastToken(createdAt, offset) >= floor
            ? completedFuture(null)
            : tokenOffset().raise(floor, createdAt);
    // If the entry is still there afterwards, no rival was granted with the old offset.
    return inSession(
        () -> raised.thenCompose(done -> confirm()).thenApply(hold -> !hold.isGone()), false);
  }

  @Override
  public final CompletionStage<Release> release() {
    boolean isRepeat = released;
    released = true;
    room.removeHolder(request);
    leaveRoom();
    CompletionStage<?> join = requireNonNullElse(joining, completedFuture(0));
    return join.handle((done, failure) -> 0)
        .thenCompose(settled -> inSession(this::remove, false))
        .thenApply(found -> found || isRepeat ? Release.RELEASED : Release.NOT_FOUND);
  }

  private <T> CompletionStage<T> inSession(Supplier<CompletionStage<T>> step, T ifEnded) {
    if (hasSessionEnded()) {
      return completedFuture(ifEnded);
    }
    return step.get()
        .exceptionallyCompose(
            failure -> hasSessionEnded() ? completedFuture(ifEnded) : failedFuture(failure));
  }

  /** A call that timed out may have found its blocker before the present call was made. */
  private CompletionStage<Outcome> lookAgainIfQueued(Outcome late) {
    Place mine = place;
    return late.kind() == Outcome.Kind.QUEUED && mine != null
        ? inSession(() -> look(mine), Outcome.gone())
        : completedFuture(late);
  }

  private CompletionStage<Outcome> advance() {
    Place waiting = place;
    if (waiting != null && own != null) {
      return look(waiting);
    }
    Place mine = waiting == null ? room.enter(queue, segment(), request) : waiting;
    place = mine;
    CompletionStage<Arrival> join = join(mine.wantsListing());
    joining = join;
    return join.thenCompose(arrival -> arrive(mine, arrival));
  }

  private CompletionStage<Outcome> arrive(Place mine, Arrival arrival) {
    QueueEntry entry = arrival.entry;
    Reading listing = arrival.listing;
    own = entry;
    createdAt = arrival.createdAt;
    joining = null;
    if (arrival.isKeyTaken || (listing != null && listing.find(entry).isEmpty())) {
      return release().thenApply(done -> Outcome.gone());
    }
    if (listing != null) {
      offset = listing.offset();
      if (listing.entries().stream().noneMatch(other -> other.blocks(entry))) {
        return grant();
      }
      if (!request.mayQueue() && entry.mode() == LockMode.EXCLUSIVE) {
        return withdraw();
      }
    }
    mine.arrive(entry, listing);
    return look(mine);
  }

  private CompletionStage<Outcome> look(Place mine) {
    if (released) {
      return completedFuture(Outcome.gone());
    }
    Place.View view = mine.view().orElse(null);
    if (view == null) {
      return mine.refresh(this::list)
          .thenCompose(done -> mine.isListed() ? look(mine) : verify(mine, Place.View.UNKNOWN));
    }
    if (view.isCertain()) {
      return view.ahead().isEmpty() ? grant() : blocked();
    }
    return verify(mine, view);
  }

  private CompletionStage<Outcome> verify(Place mine, Place.View view) {
    return probe(view.ahead())
        .thenCompose(
            found -> {
              if (found.find(own()).isEmpty()) {
                return completedFuture(Outcome.gone());
              }
              offset = found.offset();
              List<QueueEntry> blockers = mine.learn(view.ahead(), found);
              if (blockers.isEmpty()) {
                return view.isComplete() ? grant() : look(mine);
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

  private CompletionStage<Outcome> grant() {
    granted = true;
    room.addHolder(request);
    // A release that overtook this late grant has already been here.
    if (released) {
      room.removeHolder(request);
    }
    leaveRoom();
    OptionalLong validity = recentValidity();
    return validity.isPresent()
        ? completedFuture(outcome(Renewal.validUntil(validity.getAsLong())))
        : confirmWithOthers().thenApply(this::outcome);
  }

  private Outcome outcome(Renewal hold) {
    return hold.isGone()
        ? Outcome.gone()
        : Outcome.granted(
            TokenOffset.firstToken(createdAt, offset), Outcome.MAX_SPAN, hold.validUntilNanos());
  }

  private void leaveRoom() {
    Place mine = place;
    if (mine != null) {
      place = null;
      mine.leave();
    }
  }
}
