package dev.latchkey.jdbc.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One row of {@code latchkey_request}. */
final class JdbcTicket implements Ticket {
  /** What the tickets of one store share. */
  record Shared(
      StoreContext context,
      CommandSender commands,
      Waiters waiters,
      HighestToken highestToken,
      Runnable onQueued,
      AdminQueries queries,
      QueryLane lane) {}

  /** The share of a lease given up in case the database's clock runs faster than ours: 1%. */
  private static final int DRIFT_DIVISOR = 100;

  /** How many tokens the stored procedures set aside for an exclusive grant. */
  private static final int EXCLUSIVE_SPAN = 64;

  private final Shared store;
  private final Request request;

  /** Once the row is known to exist, no call of this ticket may create it again. */
  private volatile boolean entered;

  /** Tells the grant from another that a late acquire may make under the same id. */
  private volatile long token;

  private final QueueDistance distance = new QueueDistance();
  private volatile long askedNanos;
  private volatile boolean releaseSent;
  private volatile @Nullable CompletableFuture<Boolean> wanted;
  private volatile boolean wasListening;

  JdbcTicket(Shared store, Request request) {
    this.store = store;
    this.request = request;
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    long now = store.context().nanoTime();
    // A count locks nothing, but it neither keeps the request's place nor can grant it.
    if (!entered
        || token != 0
        || distance.isNear()
        || now - askedNanos > keepPlaceNanos()
        || !store.waiters().mayCount()) {
      return ask();
    }
    return store
        .lane()
        .run(connection -> store.queries().countAhead(connection, request.id()))
        .thenCompose(
            ahead -> {
              distance.saw(ahead, store.context().nanoTime());
              // "Queued" could be a wait's last look, and would then call a free lock busy.
              return distance.isNear() && !releaseSent
                  ? ask()
                  : completedFuture(Outcome.queued(pause()));
            });
  }

  private CompletionStage<Outcome> ask() {
    askedNanos = store.context().nanoTime();
    if (request.mayQueue() && !entered) {
      store.waiters().add(request);
    }
    if (request.mayBeRetained() && wanted == null) {
      wanted = store.waiters().addRetainable(request);
      wasListening = store.waiters().isNotified();
    }
    Command command =
        entered
            ? command(Command.Kind.CHECK).describing(request.mode(), "")
            : command(request.mayQueue() ? Command.Kind.JOIN : Command.Kind.TRY)
                .describing(request.mode(), request.description());
    return store
        .commands()
        .submit(command)
        .thenApply(answer -> outcome(answer.value(), validUntil(answer)));
  }

  @Override
  public CompletionStage<Renewal> renew() {
    return store
        .commands()
        .submitRenewal(command(Command.Kind.CHECK))
        .thenApply(
            answer -> answer.value() > 0 ? Renewal.validUntil(validUntil(answer)) : Renewal.gone());
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    return store
        .commands()
        .submit(command(Command.Kind.AMEND).describing(mode, description))
        .thenRun(
            () -> {
              if (mode != request.mode()) {
                store.waiters().moved(request.name());
              }
            });
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    // A waiter's row has the token zero, as this ticket has.
    return amend(request.mode(), description);
  }

  @Override
  public CompletionStage<?> whenWanted() {
    CompletableFuture<Boolean> notified = requireNonNull(wanted);
    store.onQueued().run();
    if (!wasListening) {
      store
          .waiters()
          .whenListening(
              request,
              () ->
                  store
                      .lane()
                      .run(connection -> store.queries().inspect(connection, request.name(), 0))
                      .whenComplete(
                          (queue, failure) -> {
                            if (failure != null || queue.waiterCount() > 0) {
                              notified.complete(true);
                            }
                          }));
    }
    return notified;
  }

  // If the grant is still there once the counter is up, no conflicting one came in between.
  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    store.highestToken().saw(floor);
    return store
        .commands()
        .submit(Command.of(Command.Kind.RAISE, request.name(), request.id(), floor))
        .thenCompose(raised -> renew())
        .thenApply(renewal -> !renewal.isGone());
  }

  @Override
  public CompletionStage<Release> release() {
    boolean repeated = releaseSent;
    releaseSent = true;
    store.waiters().forgetRetainable(request);
    store.waiters().remove(request);
    return store
        .commands()
        .submit(command(Command.Kind.RELEASE))
        .thenApply(
            answer -> {
              if (token > 0) {
                store.waiters().moved(request.name());
              }
              return answer.value() > 0 || repeated ? Release.RELEASED : Release.NOT_FOUND;
            });
  }

  private Outcome outcome(long answer, long validUntil) {
    if (answer == Command.BUSY) {
      store.waiters().forgetRetainable(request);
      return Outcome.busy();
    }
    entered = true;
    if (answer == Command.QUEUED) {
      store.onQueued().run();
      return Outcome.queued(pause());
    }
    store.waiters().remove(request);
    if (answer == Command.NO) {
      return Outcome.gone();
    }
    token = answer;
    store.highestToken().saw(answer);
    return Outcome.granted(
        answer, request.mode() == LockMode.SHARED ? 1 : EXCLUSIVE_SPAN, validUntil);
  }

  private Duration pause() {
    long now = store.context().nanoTime();
    Duration untilDue =
        Duration.ofNanos(Math.max(0, askedNanos + store.context().lease().toNanos() / 3 - now));
    return Collections.min(
        List.of(untilDue, store.waiters().checkWithin(request, distance.pause(now))));
  }

  private long keepPlaceNanos() {
    return store.context().lease().toNanos() / 4;
  }

  private Command command(Command.Kind kind) {
    return Command.of(kind, request.name(), request.id(), token);
  }

  private long validUntil(CommandSender.Answer answer) {
    long leaseNanos = store.context().lease().toNanos();
    return answer.sentNanos() + leaseNanos - leaseNanos / DRIFT_DIVISOR;
  }
}
