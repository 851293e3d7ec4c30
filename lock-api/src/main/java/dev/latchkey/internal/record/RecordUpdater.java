package dev.latchkey.internal.record;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.record.StoreCalls.Priority;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreContext.Scheduled;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies a client's transitions to one record, with one call at a time.
 *
 * <p>All pending transitions are applied to the last version seen, which at first is "absent". If
 * they change it, one conditional write carries them all, and its success proves their answers. If
 * they do not, each is answered only after a read that was sent after it was submitted. A conflict
 * leads to a pause, a read and another try. An error fails the transitions that the call carried.
 */
final class RecordUpdater {
  /** Longer pauses would resolve larger crowds, and leave a timed wait no time for its answer. */
  private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(200);

  private final StoreContext context;
  private final StoreCalls calls;
  private final StoreClock clock;
  private final String key;
  private final Runnable afterAnswer;
  private List<Pending<?>> pending = new ArrayList<>();

  private LockRecord record;
  private @Nullable String version;
  private long versionSeenAt;
  private boolean outOfDate;

  // Calls are numbered from 1. Zero stands for none.
  private long lastCall;
  private long awaitedCall;
  private long lastAnsweredRead;
  private long calledAt;

  private @Nullable Scheduled pause;
  private int conflicts;
  private boolean advancing;

  /** Creates an updater that runs {@code afterAnswer} whenever it has heard from the store. */
  RecordUpdater(
      StoreContext context,
      StoreCalls calls,
      StoreClock clock,
      String key,
      String name,
      Runnable afterAnswer) {
    this.context = context;
    this.calls = calls;
    this.clock = clock;
    this.key = key;
    this.record = LockRecord.absent(name);
    this.afterAnswer = afterAnswer;
  }

  /** Returns the record as it was last seen. */
  LockRecord record() {
    return record;
  }

  /** Returns how long ago the last version was first seen. */
  long versionAgeNanos() {
    return context.nanoTime() - versionSeenAt;
  }

  boolean isIdle() {
    return pending.isEmpty() && awaitedCall == 0;
  }

  <T> CompletableFuture<T> submit(Transition<T> transition) {
    return add(transition, Priority.OTHER);
  }

  /**
   * Submits a holder's transition or a release. It pauses less after a conflict than those of other
   * clients' waiters do, and does not wait for a call that seems to be on a dead connection.
   */
  <T> CompletableFuture<T> submitUrgent(Priority priority, Transition<T> transition) {
    if (pause != null) {
      pause.cancel();
      pause = null;
    }
    long patience = Math.max(context.lease().toNanos() / 6, 2 * calls.roundTripNanos());
    if (context.nanoTime() - calledAt > patience) {
      // If it is a write, it and the next one expect the same version, so at most one succeeds.
      awaitedCall = 0;
    }
    return add(transition, priority);
  }

  private <T> CompletableFuture<T> add(Transition<T> transition, Priority priority) {
    Pending<T> added = new Pending<>(transition, priority, context.nanoTime(), lastCall);
    pending.add(added);
    advance();
    return added.future;
  }

  // An answer's dependents may submit more, which this loop then finds.
  private void advance() {
    if (advancing) {
      return;
    }
    advancing = true;
    try {
      while (awaitedCall == 0 && pause == null && !pending.isEmpty()) {
        step();
      }
    } finally {
      advancing = false;
    }
  }

  private void step() {
    StoreTime now = clock.now();
    long tooOld = now.nanos() - context.storeTimeout().toNanos();
    if (pending.get(0).submittedAt < tooOld) {
      fail(
          take(one -> one.submittedAt < tooOld),
          new TimeoutException("the record " + key + " could not be updated in time"));
      return;
    }
    if (outOfDate) {
      read();
      return;
    }
    LockRecord changed = record;
    for (Pending<?> one : pending) {
      changed = one.apply(changed, now);
    }
    if (!changed.equals(record)) {
      write(changed, now);
    } else if (pending.get(0).callsBefore < lastAnsweredRead) {
      conflicts = 0;
      take(one -> one.callsBefore < lastAnsweredRead).forEach(Pending::answer);
    } else {
      read();
    }
  }

  private void read() {
    long call = beginCall();
    whenEnded(
        calls.send(priority(), store -> store.read(key)),
        found -> {
          if (call == awaitedCall) {
            seen(found);
            lastAnsweredRead = call;
          }
        },
        failure -> {
          if (call == awaitedCall) {
            fail(take(one -> one.callsBefore < call), failure);
          }
        },
        call);
  }

  private void write(LockRecord changed, StoreTime now) {
    Priority priority = priority();
    List<Pending<?>> carried = take(one -> true);
    String expected = version;
    boolean deleting = expected != null && changed.isGarbage(now);
    long call = beginCall();
    CompletionStage<Optional<String>> written =
        expected != null && deleting
            ? calls
                .send(priority, store -> store.delete(key, expected))
                .thenApply(deleted -> deleted ? Optional.of(expected) : Optional.empty())
            : calls.send(
                priority, store -> store.write(key, expected, RecordFormat.encode(changed)));
    whenEnded(
        written,
        newVersion -> {
          if (newVersion.isEmpty()) {
            retry(carried, call);
            return;
          }
          if (call == awaitedCall) {
            conflicts = 0;
            if (deleting) {
              seen(null, LockRecord.absent(record.name()));
            } else {
              seen(newVersion.get(), changed.storedAs(newVersion.get()));
            }
          }
          carried.forEach(Pending::answer);
        },
        failure -> {
          outOfDate = true;
          fail(carried, failure);
        },
        call);
  }

  private void retry(List<Pending<?>> carried, long call) {
    pending.addAll(0, carried);
    outOfDate = true;
    // The first conflict shows only that the last version seen was old, not that there is a crowd.
    if (call != awaitedCall || conflicts++ == 0) {
      return;
    }
    boolean urgent = priority() != Priority.OTHER;
    long longest = calls.roundTripNanos() << (urgent ? 0 : Math.min(conflicts, 8));
    pause =
        context.schedule(
            Duration.ofNanos(calls.jitter(Math.min(longest, LONGEST_PAUSE_NANOS))),
            () -> {
              pause = null;
              advance();
            });
  }

  private Priority priority() {
    Priority first = Priority.OTHER;
    for (Pending<?> one : pending) {
      first = one.priority.compareTo(first) < 0 ? one.priority : first;
    }
    return first;
  }

  private long beginCall() {
    calledAt = context.nanoTime();
    awaitedCall = ++lastCall;
    return awaitedCall;
  }

  private <T> void whenEnded(
      CompletionStage<T> reply, Consumer<T> onAnswer, Consumer<Throwable> onFailure, long call) {
    reply
        .thenAccept(onAnswer)
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                onFailure.accept(Failures.unwrap(failure));
              }
              if (call == awaitedCall) {
                awaitedCall = 0;
              }
              advance();
              if (failure == null) {
                afterAnswer.run();
              }
            });
  }

  private void seen(Optional<StoredRecord> found) {
    if (found.isEmpty()) {
      seen(null, LockRecord.absent(record.name()));
    } else if (!found.get().version().equals(version)) {
      seen(found.get().version(), RecordFormat.decode(found.get()));
    }
    outOfDate = false;
  }

  private void seen(@Nullable String newVersion, LockRecord newRecord) {
    version = newVersion;
    record = newRecord;
    versionSeenAt = context.nanoTime();
    outOfDate = false;
  }

  private List<Pending<?>> take(Predicate<Pending<?>> which) {
    List<Pending<?>> taken = new ArrayList<>(pending.size());
    List<Pending<?>> left = new ArrayList<>();
    for (Pending<?> one : pending) {
      (which.test(one) ? taken : left).add(one);
    }
    pending = left;
    return taken;
  }

  private static void fail(List<Pending<?>> failed, Throwable failure) {
    failed.forEach(one -> one.future.completeExceptionally(failure));
  }

  /** A transition, and what came of it when it was last applied. */
  private static final class Pending<T> {
    final Transition<T> transition;
    final Priority priority;
    final long submittedAt;
    final long callsBefore;
    final CompletableFuture<T> future = new CompletableFuture<>();
    private Runnable answer = () -> {};

    Pending(Transition<T> transition, Priority priority, long submittedAt, long callsBefore) {
      this.transition = transition;
      this.priority = priority;
      this.submittedAt = submittedAt;
      this.callsBefore = callsBefore;
    }

    LockRecord apply(LockRecord record, StoreTime now) {
      try {
        Transition.Result<T> result = transition.apply(record, now);
        answer = () -> future.complete(result.answer());
        return result.record();
      } catch (RuntimeException e) {
        answer = () -> future.completeExceptionally(e);
        return record;
      }
    }

    void answer() {
      answer.run();
    }
  }
}
