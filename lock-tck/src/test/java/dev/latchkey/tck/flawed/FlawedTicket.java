package dev.latchkey.tck.flawed;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.concurrent.CompletionStage;

/** One request to the {@link FlawedServer}. */
final class FlawedTicket implements Ticket {
  private static final Duration POLL = Duration.ofMillis(50);

  private final FlawedStore store;
  private final Flaw flaw;
  private final Request request;
  private final StoreContext context;
  private volatile long token;

  FlawedTicket(FlawedStore store, Flaw flaw, Request request, StoreContext context) {
    this.store = store;
    this.flaw = flaw;
    this.request = request;
    this.context = context;
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    if (flaw != Flaw.TOKEN_IS_DRAWN_BEFORE_THE_INSERT) {
      return insert();
    }
    return store
        .call("draw", "", "")
        .thenCompose(drawn -> insert().thenApply(outcome -> withToken(outcome, drawn.get(0))));
  }

  private static Outcome withToken(Outcome outcome, String token) {
    return outcome.kind() == Outcome.Kind.GRANTED
        ? Outcome.granted(Long.parseLong(token), 1, outcome.validUntilNanos())
        : outcome;
  }

  private CompletionStage<Outcome> insert() {
    long sent = context.nanoTime();
    CompletionStage<Outcome> outcome =
        store
            .call(
                "acquire",
                request.name(),
                request.id(),
                store.millis(context.lease()),
                request.mode(),
                request.description(),
                request.mayQueue())
            .thenApply(words -> outcome(Long.parseLong(words.get(0)), sent));
    return flaw == Flaw.ERROR_MEANS_BUSY
        ? outcome.exceptionally(error -> outcome(request.mayQueue() ? 0 : -1, sent))
        : outcome;
  }

  @Override
  public CompletionStage<Renewal> renew() {
    long sent = context.nanoTime();
    CompletionStage<Renewal> renewal =
        store
            .confirm("renew", request.name(), request.id(), store.millis(context.lease()), token)
            .thenApply(found -> found ? Renewal.validUntil(validUntil(sent)) : Renewal.gone());
    return flaw == Flaw.TIMEOUT_MEANS_GONE
        ? renewal.exceptionally(error -> Renewal.gone())
        : renewal;
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    return store.call("amend", request.name(), request.id(), mode, description).thenRun(() -> {});
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    return amend(request.mode(), description);
  }

  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    return store.confirm("raise", request.name(), request.id(), floor);
  }

  @Override
  public CompletionStage<Release> release() {
    if (flaw == Flaw.RELEASE_RETURNS_EARLY) {
      context.schedule(
          Duration.ofSeconds(2), () -> store.call("release", request.name(), request.id()));
      return completedFuture(Release.RELEASED);
    }
    return store
        .confirm("release", request.name(), request.id())
        .thenApply(found -> found ? Release.RELEASED : Release.NOT_FOUND);
  }

  private Outcome outcome(long answer, long sent) {
    if (answer <= 0) {
      Duration poll = flaw == Flaw.SLEEPS_THROUGH_RELEASES ? context.lease().dividedBy(3) : POLL;
      return answer == 0 ? Outcome.queued(poll) : Outcome.busy();
    }
    token = answer;
    return Outcome.granted(answer, Ledger.SPAN, validUntil(sent));
  }

  private long validUntil(long sent) {
    long lease = context.lease().toNanos();
    return switch (flaw) {
      case OVERSTATES_VALIDITY -> sent + 3 * lease;
      case VALIDITY_COUNTS_FROM_REPLY -> context.nanoTime() + lease;
      default -> sent + lease - lease / 100;
    };
  }
}
