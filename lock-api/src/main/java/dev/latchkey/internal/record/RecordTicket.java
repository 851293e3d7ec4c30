package dev.latchkey.internal.record;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.LockMode;
import dev.latchkey.internal.record.Acquire.Standing;
import dev.latchkey.internal.record.StoreCalls.Priority;
import dev.latchkey.internal.record.Transition.Result;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One request on a store of records.
 *
 * <p>Whoever removes an entry also grants the next, and leaves its deadline alone. So a waiter
 * learns of its grant from a read, and the grant is valid for what is left of the lease that the
 * waiter last wrote itself.
 *
 * <p>A holder that is far from the store loses every race with clients that are near it: between
 * its read and its write, one of them joins or leaves. So while a holder is late with its renewal,
 * an acquire writes only over a version that it has seen last for the quiet time, which leaves gaps
 * that long for the holder.
 */
final class RecordTicket implements Ticket {
  /** Longer saves holders with slower links, and delays more while a holder is dying. */
  private static final long LONGEST_QUIET_NANOS = MILLISECONDS.toNanos(250);

  /**
   * A reader cannot be told to wait when only readers hold the lock, so it yields only so often.
   */
  private static final int MOST_YIELDS = 2;

  /** A deadline that this request wrote, and the client's time from which it was computed. */
  private record Stamp(long deadline, long nanos) {}

  /** The answer to an {@link Acquire}, and the record before and after it. */
  private record Answer(Standing standing, LockRecord before, LockRecord record, StoreTime now) {}

  private final Kit kit;
  private final Request request;
  private final String key;
  private final long leaseNanos;
  private final Entry entry;

  /** Null until the store has confirmed that the request is in the record. */
  private @Nullable Stamp stamp;

  /** Null unless this is the client's first waiter for the name. */
  private @Nullable Polling polling;

  /** Null unless the grant is retained. */
  private @Nullable CompletableFuture<Boolean> wanted;

  private long token;
  private int acquiresInFlight;
  private boolean submitted;
  private boolean released;

  RecordTicket(Kit kit, Request request, String key) {
    this.kit = kit;
    this.request = request;
    this.key = key;
    this.leaseNanos = kit.context().lease().toNanos();
    long leaseMillis = kit.context().lease().plusNanos(999_999).toMillis();
    this.entry = new Entry(request.id(), request.mode(), 0, 0, leaseMillis, request.description());
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    if (released) {
      return completedFuture(Outcome.gone());
    }
    Entry seen = stamp == null ? null : updater().record().find(request.id());
    if (seen != null && seen.isHolder() && seen.deadline() == recentDeadline()) {
      return completedFuture(granted(seen));
    }
    acquiresInFlight++;
    CompletableFuture<Long> floor = stamp == null ? kit.counters().floor(key) : completedFuture(0L);
    return floor
        .thenCombine(kit.clock().refresh(), (known, sampled) -> known)
        .thenCompose(known -> attempt(known, null, 0))
        .whenComplete((outcome, failure) -> acquiresInFlight--);
  }

  @Override
  public CompletionStage<Renewal> renew() {
    // The sample is for the next renewal. This one must not depend on a second call.
    kit.clock().refresh();
    long validUntil = validUntil(kit.context().nanoTime());
    return updater()
        .submitUrgent(Priority.HOLD, Transitions.renew(request.id(), token))
        .thenApply(found -> found ? Renewal.validUntil(validUntil) : lost());
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    return updater()
        .submitUrgent(
            Priority.HOLD,
            Transitions.amend(request.id(), token, mode, description, kit.traits().maxBytes()))
        .thenRun(() -> {});
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    return updater()
        .submit(Transitions.describeWaiting(request.id(), description, kit.traits().maxBytes()))
        .thenRun(() -> {});
  }

  @Override
  public CompletionStage<?> whenWanted() {
    CompletableFuture<Boolean> stage = new CompletableFuture<>();
    wanted = stage;
    sawRecord(updater().record());
    keepWatching();
    return stage;
  }

  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    // The counter comes first, since the record and its floor may be deleted at any time.
    CompletableFuture<Long> reserved =
        floor <= updater().record().ceiling()
            ? completedFuture(floor)
            : kit.counters().reserveUpTo(key, floor);
    return reserved.thenCompose(
        ceiling ->
            updater()
                .submitUrgent(Priority.HOLD, Transitions.raiseFloor(request.id(), token, floor)));
  }

  @Override
  public CompletionStage<Release> release() {
    boolean repeated = released;
    released = true;
    if (!submitted) {
      return completedFuture(Release.NOT_FOUND);
    }
    OpenRecord open = open();
    open.remove(request.id());
    long keepMillis = open.isReused() ? kit.records().idleTime().toMillis() : 0;
    return open.updater()
        .submitUrgent(Priority.RELEASE, Transitions.release(request.id(), token, keepMillis))
        .thenApply(found -> found || repeated ? Release.RELEASED : Release.NOT_FOUND);
  }

  boolean hasJoined() {
    return stamp != null;
  }

  boolean isWaiting() {
    return token == 0;
  }

  /** Returns whether a change of the record could be news to this request. */
  boolean awaitsChange() {
    return isWaiting() || wanted != null;
  }

  void sawRecord(LockRecord record) {
    if (wanted != null && record.entries().size() > 1) {
      wanted.complete(true);
    }
  }

  boolean polls() {
    return polling != null;
  }

  /** An acquire in flight finds the news itself, and a hint would cancel its pause after errors. */
  void wake() {
    if (acquiresInFlight == 0) {
      request.wake();
    }
  }

  private CompletableFuture<Outcome> attempt(long floor, @Nullable TokenBlock block, int yields) {
    if (released) {
      return completedFuture(Outcome.gone());
    }
    submitted = true;
    OpenRecord open = open();
    open.add(request.id(), this);
    RecordUpdater updater = open.updater();
    Transition<Answer> transition =
        (record, now) -> {
          // Built afresh each time: after a conflict, a release may have overtaken this call.
          Result<Standing> result =
              released
                  ? new Result<>(record, Standing.GONE)
                  : new Acquire(
                          entry,
                          stamp == null,
                          request.mayQueue(),
                          floor,
                          recentDeadline(),
                          block,
                          yields < MOST_YIELDS && updater.versionAgeNanos() < quietNanos(),
                          kit.traits().maxBytes())
                      .apply(record, now);
          return new Result<>(
              result.record(), new Answer(result.answer(), record, result.record(), now));
        };
    return updater.submit(transition).thenCompose(answer -> answered(answer, floor, yields));
  }

  private CompletableFuture<Outcome> answered(Answer answer, long floor, int yields) {
    Entry stored = answer.record().find(request.id());
    if (released || (token != 0 && (stored == null || stored.token() != token))) {
      return ended(Outcome.gone());
    }
    StoreTime now = answer.now();
    Entry before = answer.before().find(request.id());
    if (stored != null && (before == null || before.deadline() != stored.deadline())) {
      stamp = new Stamp(stored.deadline(), now.nanos());
    }
    return switch (answer.standing()) {
      case GRANTED -> completedFuture(granted(requireNonNull(stored)));
      case NEEDS_TOKENS ->
          kit.counters()
              .draw(key, updater().record())
              .thenCompose(block -> attempt(floor, block, yields));
      case QUEUED -> completedFuture(queued(answer.record(), now));
      case YIELDED_PLACE -> completedFuture(Outcome.queued(Duration.ofNanos(quietNanos())));
      case YIELDED_GRANT -> {
        CompletableFuture<Boolean> quiet = new CompletableFuture<>();
        kit.context().schedule(Duration.ofNanos(quietNanos()), () -> quiet.complete(true));
        yield quiet.thenCompose(over -> attempt(floor, null, yields + 1));
      }
      case BUSY -> ended(Outcome.busy());
      case GONE -> ended(Outcome.gone());
      case FULL -> failedFuture(full(answer.record()));
    };
  }

  private void keepWatching() {
    if (!released) {
      kit.onWait().accept(key);
      kit.context().schedule(Duration.ofSeconds(1), this::keepWatching);
    }
  }

  private Outcome granted(Entry holder) {
    token = holder.token();
    return Outcome.granted(token, Outcome.MAX_SPAN, validUntil(requireNonNull(stamp).nanos()));
  }

  private Outcome queued(LockRecord record, StoreTime now) {
    long extendAt = stamp == null ? 0 : stamp.nanos() + leaseNanos / 3;
    long pause = Math.max(extendAt - kit.context().nanoTime(), quietNanos());
    if (polling == null && open().isFirstWaiter(request.id())) {
      polling = new Polling(kit.traits());
    }
    if (polling != null) {
      kit.onWait().accept(key);
      pause = Math.min(pause, polling.pauseNanos(record, record.indexOf(request.id()), now));
    }
    return Outcome.queued(Duration.ofNanos(pause));
  }

  private CompletableFuture<Outcome> ended(Outcome outcome) {
    open().remove(request.id());
    return completedFuture(outcome);
  }

  private Renewal lost() {
    open().remove(request.id());
    return Renewal.gone();
  }

  private StoreRefusedException full(LockRecord record) {
    return new StoreRefusedException(
        "The queue of "
            + Printable.quote(request.name())
            + " is full: it has "
            + record.entries().size()
            + " requests, and this store keeps at most "
            + kit.traits().maxBytes()
            + " bytes for a name. The waiters of one client share one request if the lock is"
            + " exclusive and not fair",
        null);
  }

  /** Returns a waiter's deadline if it needs no extending yet, or else zero. */
  private long recentDeadline() {
    return stamp != null && token == 0 && kit.context().nanoTime() - stamp.nanos() < leaseNanos / 4
        ? stamp.deadline()
        : 0;
  }

  private long validUntil(long stampedAt) {
    return stampedAt + ClockBounds.atLeast(leaseNanos);
  }

  private long quietNanos() {
    return Math.min(leaseNanos / 16, LONGEST_QUIET_NANOS);
  }

  private OpenRecord open() {
    return kit.records().get(key, request.name());
  }

  private RecordUpdater updater() {
    return open().updater();
  }
}
