package dev.latchkey.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One request at a {@link MemoryServer}. */
final class MemoryTicket implements Ticket {
  private final MemoryServer server;
  private final StoreContext context;
  private final Request request;
  private @Nullable Entry entry;

  MemoryTicket(MemoryServer server, StoreContext context, Request request) {
    this.server = server;
    this.context = context;
    this.request = request;
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    long validUntil = context.nanoTime() + leaseNanos();
    return server.serve(
        now -> {
          if (entry == null) {
            entry =
                server.locks.join(
                    MemoryServer.key(context.namespace(), request.name()),
                    request,
                    now + leaseNanos());
          } else if (!server.locks.extend(entry, now + leaseNanos())) {
            return Outcome.gone();
          }
          if (entry == null) {
            return Outcome.busy();
          }
          return entry.token == 0
              ? Outcome.queued(context.lease().dividedBy(3))
              : Outcome.granted(entry.token, Outcome.MAX_SPAN, validUntil);
        });
  }

  @Override
  public CompletionStage<Renewal> renew() {
    Renewal renewed = Renewal.validUntil(context.nanoTime() + leaseNanos());
    return server.serve(
        now ->
            server.locks.extend(requireNonNull(entry), now + leaseNanos())
                ? renewed
                : Renewal.gone());
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    return server
        .serve(
            now -> {
              server.locks.amend(requireNonNull(entry), mode, description);
              return true;
            })
        .thenRun(() -> {});
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    return amend(request.mode(), description);
  }

  @Override
  public CompletionStage<?> whenWanted() {
    return requireNonNull(entry).wanted;
  }

  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    return server.serve(
        now -> {
          server.locks.raiseTokens(floor);
          return server.locks.contains(requireNonNull(entry));
        });
  }

  @Override
  public CompletionStage<Release> release() {
    return server.serve(
        now -> entry != null && server.locks.remove(entry) ? Release.RELEASED : Release.NOT_FOUND);
  }

  private long leaseNanos() {
    return context.lease().toNanos();
  }
}
