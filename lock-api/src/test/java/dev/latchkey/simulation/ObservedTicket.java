package dev.latchkey.simulation;

import dev.latchkey.LockMode;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One request as the engine and its store see it. It changes no call, and only one answer. */
final class ObservedTicket implements Ticket {
  final Client client;
  final Request request;
  final long madeAt;

  /** When the store was first known to have queued it. */
  long queuedAt = Nanos.NEVER;

  /** The lowest token of a conflicting fair call that was made after this had queued. */
  long overtakenBy = Long.MAX_VALUE;

  /** Whether an operator has tried to revoke it, after which it excludes nobody. */
  boolean mayBeRevoked;

  /** When its grant was known to have been revoked. */
  long revokedAt = Nanos.NEVER;

  long releasedAt = Nanos.NEVER;

  /** After this, by its client's clock, no new call may get its grant. */
  long retainedUntil = Nanos.NEVER;

  private final World world;
  private final LockHistory history;
  private final Ticket ticket;

  /** More than one if the engine has ignored an answer that came too late. */
  private final List<Outcome> grants = new ArrayList<>(1);

  private boolean isOpen = true;
  private boolean isReleased;
  private int acquires;
  private int answers;

  ObservedTicket(World world, Client client, LockHistory history, Request request, Ticket ticket) {
    this.world = world;
    this.client = client;
    this.history = history;
    this.request = request;
    this.ticket = ticket;
    this.madeAt = world.now();
    history.add(this);
    world.deadlocks.add(this);
  }

  boolean isGranted() {
    return !grants.isEmpty();
  }

  boolean hasToken(long token) {
    for (Outcome grant : grants) {
      if (token >= grant.token() && token < grant.token() + grant.span()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    // The engine asks again after a "busy" that came too late to count.
    if (!isOpen && !isReleased) {
      isOpen = true;
      history.add(this);
    }
    int call = ++acquires;
    return observe(ticket::acquire, outcome -> answered(outcome, call == acquires));
  }

  @Override
  public CompletionStage<Renewal> renew() {
    note("renewal sent", 0);
    return observe(
        ticket::renew, renewal -> note(renewal.isGone() ? "renewal: gone" : "renewed", 0));
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    return observe(() -> ticket.amend(mode, description), done -> {});
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    return observe(() -> ticket.describeWaiting(description), done -> {});
  }

  /** The store's word that somebody waits may come for no reason, or never. */
  @Override
  public CompletionStage<?> whenWanted() {
    note("retained", 0);
    world.count(Count.GRANTS_RETAINED);
    retainedUntil = client.process.clock() + client.process.context.settings().retain().toNanos();
    CompletableFuture<Boolean> wanted = new CompletableFuture<>();
    switch (world.dice.below(3)) {
      case 0 ->
          client.process.after(
              world.dice.anyScale(world.scenario.lease()), () -> wanted.complete(true));
      case 1 -> ticket.whenWanted().whenComplete((done, failure) -> wanted.complete(true));
      default -> {}
    }
    return wanted;
  }

  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    return ticket.raiseTokenFloor(floor);
  }

  @Override
  public CompletionStage<Release> release() {
    note("release sent", 0);
    isReleased = true;
    releasedAt = Math.min(releasedAt, world.now());
    end();
    return observe(ticket::release, answer -> history.noteChange());
  }

  private void answered(Outcome outcome, boolean isLatest) {
    answers++;
    if (isReleased || !isLatest) {
      return;
    }
    switch (outcome.kind()) {
      case GRANTED -> {
        note("store: granted, token #", outcome.token());
        history.checkPromptness(this);
        grants.add(outcome);
      }
      case QUEUED -> {
        // A request that joined by a call with no answer may expire unawares, and then join again.
        if (queuedAt == Nanos.NEVER && answers == acquires && client.firstStore.has(request)) {
          note("store: queued", 0);
          queuedAt = world.now();
        }
      }
      case BUSY -> {
        note("store: busy", 0);
        end();
      }
      case GONE -> {
        note("store: gone", 0);
        if (world.scenario.isCalm()) {
          world.fail(Property.ORDER, request.name(), "a live waiter has lost its place");
        }
      }
    }
  }

  private void end() {
    if (isOpen) {
      isOpen = false;
      history.remove(this);
    }
  }

  /** The observer sees an answer before the engine does. */
  private <T> CompletionStage<T> observe(Supplier<CompletionStage<T>> call, Consumer<T> observer) {
    return Context.attempt(call)
        .whenComplete(
            (answer, failure) -> {
              if (failure == null) {
                observer.accept(answer);
              } else {
                world.checkExpected(failure);
              }
            });
  }

  private void note(String what, long number) {
    world.note(client.process, what, request.name(), number);
  }
}
