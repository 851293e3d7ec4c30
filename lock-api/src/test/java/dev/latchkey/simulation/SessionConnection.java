package dev.latchkey.simulation;

import static java.time.Duration.ofNanos;

import dev.latchkey.internal.session.SessionDriver;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.StoreContext;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** A client's session with a {@link SessionServer}: keeps it alive, watches, and replaces it. */
final class SessionConnection {
  private static final IOException EXPIRED = new IOException("the session has expired");
  private static final IOException SILENT = new IOException("the connection is silent");

  private record Reply<T>(T answer, int reports) {}

  private final World world;
  private final SessionServer server;
  private final StoreContext context;
  private final Link link;
  private final long lease;
  private Session present;

  SessionConnection(World world, SessionServer server, StoreContext context, Link link) {
    this.world = world;
    this.server = server;
    this.context = context;
    this.link = link;
    this.lease = context.lease().toNanos();
    this.present = new Session();
    keepAlive();
  }

  SessionDriver driver() {
    return present.driver;
  }

  private void keepAlive() {
    context.schedule(ofNanos(lease / 6), this::keepAlive);
    present.sweep();
  }

  /** One session, as its client knows it. */
  final class Session {
    final SessionServer.Session atServer = server.open();

    /** The keys whose removal has failed. */
    final Set<String> abandoned = new LinkedHashSet<>();

    boolean hasEnded;

    private final SessionDriver driver = new SessionCommands(server, this, context);
    private long validUntil;
    private int reportsRead;

    Session() {
      atServer.onReport =
          () -> {
            int reports = atServer.reports.size();
            link.hint(() -> readReports(reports));
          };
      if (server.reportsAllChanges) {
        atServer.waiters.watchStarted(server.revision);
      }
    }

    /** Runs an operation in the store, unless the session has expired. */
    <T> CompletionStage<T> call(Supplier<T> operation) {
      return send(operation).thenApply(Reply::answer);
    }

    /** Extends the session, and gives the new validity if the check passes. */
    CompletionStage<Renewal> confirm(Supplier<Boolean> check) {
      long until = context.nanoTime() + lease - lease / 100;
      return send(() -> {
            server.extend(atServer);
            return check.get();
          })
          .thenApply(
              reply -> {
                validUntil = Math.max(validUntil, until);
                readReports(reply.reports);
                return reply.answer ? Renewal.validUntil(until) : Renewal.gone();
              });
    }

    OptionalLong recentValidity() {
      return validUntil - context.nanoTime() > lease * 3 / 4
          ? OptionalLong.of(validUntil)
          : OptionalLong.empty();
    }

    private void sweep() {
      List<String> keys = List.copyOf(abandoned);
      confirm(
              () -> {
                keys.forEach(key -> server.remove(atServer, key));
                return true;
              })
          .thenRun(() -> keys.forEach(abandoned::remove));
      if (server.reportsAllChanges
          && world.scenario.isRough()
          && world.isActive()
          && world.dice.oneIn(20)) {
        restartWatch();
      }
    }

    /** Loses the reports that are on their way, as when the store has compacted its history. */
    private void restartWatch() {
      reportsRead = atServer.reports.size();
      atServer.waiters.watchStopped();
      long revision = server.revision;
      atServer.reports.add(() -> atServer.waiters.watchStarted(revision));
      atServer.onReport.run();
    }

    // A real driver gives up a silent connection well within the lease, and fails its calls.
    private <T> CompletionStage<Reply<T>> send(Supplier<T> operation) {
      CompletableFuture<Reply<T>> call =
          link.call(
              () ->
                  atServer.hasExpired
                      ? null
                      : new Reply<>(operation.get(), atServer.reports.size()));
      StoreContext.Scheduled timeout =
          context.schedule(ofNanos(lease / 4), () -> call.completeExceptionally(SILENT));
      return call.thenApply(
          reply -> {
            timeout.cancel();
            return reply != null ? reply : end();
          });
    }

    private <T> T end() {
      if (!hasEnded) {
        hasEnded = true;
        present = new Session();
        atServer.waiters.sessionEnded();
      }
      throw new CompletionException(EXPIRED);
    }

    private void readReports(int upTo) {
      while (reportsRead < upTo) {
        atServer.reports.set(reportsRead++, null).run();
      }
    }
  }
}
