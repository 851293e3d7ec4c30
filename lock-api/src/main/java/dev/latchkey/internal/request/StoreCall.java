package dev.latchkey.internal.request;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call to the store, from its wait for a turn to its answer. */
final class StoreCall<T extends @Nullable Object> {
  private enum State {
    WAITING,
    SENT,
    ENDED
  }

  private final String name;
  private final Supplier<CompletionStage<T>> action;
  private final Consumer<T> onAnswer;
  private final Consumer<Throwable> onFailure;
  private State state = State.WAITING;
  private @Nullable CallLane lane;
  private long sentAs;
  private long sentAt;

  /** Where the call stands in its lane: the lowest rank goes first, and of those the oldest. */
  long rank;

  long submittedAs;

  /** Whether it is about something that is in the store already. These take turns with joins. */
  boolean isCheck;

  /** The {@link #sentAs} of the failed or unanswered call that this one repeats, or zero. */
  long repeats;

  /** Prepares a call. Its end goes to one of the two handlers, in a task of its own. */
  StoreCall(
      String name,
      Supplier<CompletionStage<T>> action,
      Consumer<T> onAnswer,
      Consumer<Throwable> onFailure) {
    this.name = name;
    this.action = action;
    this.onAnswer = onAnswer;
    this.onFailure = onFailure;
  }

  /** Marks this call as a repeat of one that has had no answer, if there is one. */
  StoreCall<T> repeating(@Nullable StoreCall<?> earlier) {
    repeats = earlier == null ? 0 : earlier.sentAs;
    return this;
  }

  /** Returns the name of the lock that the call is about. */
  String name() {
    return name;
  }

  boolean isWaiting() {
    return state == State.WAITING;
  }

  boolean isInFlight() {
    return state == State.SENT;
  }

  /** Returns the client's sequence number at the time of sending, or zero if it was not sent. */
  long sentAs() {
    return sentAs;
  }

  long sentAt() {
    return sentAt;
  }

  /** Drops the call unless it has been sent. */
  void cancel() {
    if (isWaiting()) {
      state = State.ENDED;
      requireNonNull(lane).remove(this);
    }
  }

  /** Lets a repeat that is held back go like a first attempt, since a caller needs its answer. */
  void hurry() {
    if (isWaiting()) {
      requireNonNull(lane).hurry(this);
    }
  }

  void waitIn(CallLane lane) {
    this.lane = lane;
  }

  void send(Context context) {
    state = State.SENT;
    sentAs = context.nextSequence();
    sentAt = context.nanoTime();
    Loop loop = context.loop();
    Scheduled timeout =
        loop.at(sentAt + context.storeTimeout().toNanos(), () -> fail(context.noAnswer()));
    Context.attempt(action)
        .whenComplete(
            (answer, failure) ->
                loop.execute(
                    () -> {
                      timeout.cancel();
                      if (failure == null) {
                        succeed(answer);
                      } else {
                        fail(Failures.unwrap(failure));
                      }
                    }));
  }

  private void succeed(T answer) {
    CallLane from = requireNonNull(lane);
    boolean isInTime = isInFlight();
    state = State.ENDED;
    try {
      // A renewal says until when the hold is safe, which is as true after the timeout as before.
      if (isInTime || from.priority() == Priority.RENEWAL) {
        onAnswer.accept(answer);
      }
    } finally {
      from.answered(this);
    }
  }

  private void fail(Throwable cause) {
    if (isInFlight()) {
      state = State.ENDED;
      try {
        onFailure.accept(cause);
      } finally {
        requireNonNull(lane).failed(this);
      }
    }
  }
}
