package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Claims, each a key on a session of its own that is never renewed, so that Consul removes it.
 *
 * <p>A claim can outlast its period: sessions have a shortest life, and a new leader starts every
 * session's timer again. Consul keeps no time from which a client could tell a claim's age. So each
 * client times the claims that it has won or lost to, and ends one a period after it first saw it.
 */
final class Claims {
  private static final String START = "latchkey/1 claim ";
  private static final Pattern VALUE = Pattern.compile(START + "(?<id>\\S+) (?<millis>\\d{1,12})");

  /** Each takes a few hundred bytes until its period is over. Any more are left to Consul. */
  private static final int MAX_TIMED = 10_000;

  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final int MAX_RETRIES = 60;

  private final Transactions transactions;
  private final Sessions sessions;
  private final StoreContext context;
  private final Set<String> timed = ConcurrentHashMap.newKeySet();

  Claims(Transactions transactions, Sessions sessions, StoreContext context) {
    this.transactions = transactions;
    this.sessions = sessions;
    this.context = context;
  }

  CompletionStage<Boolean> claim(String key, String id, Duration keep) {
    if (keep.compareTo(Sessions.LONGEST_LIFE) > 0) {
      String limit = "On Consul a claim lasts 48 hours at most, not " + Durations.format(keep);
      return failedFuture(new StoreRefusedException(limit, new IllegalArgumentException(limit)));
    }
    return transactions
        .read(List.of(key))
        .thenCompose(
            read ->
                read.get(key)
                    .<CompletionStage<Boolean>>map(found -> completedFuture(isWonBy(id, found)))
                    .orElseGet(
                        () ->
                            sessions
                                .createForClaim(keep)
                                .thenCompose(session -> put(key, id, keep, session))));
  }

  /** Ends the claims below a prefix. Their sessions would otherwise outlast their keys. */
  CompletionStage<?> endAll(String prefix) {
    return transactions
        .read(List.of(prefix))
        .thenCompose(
            read ->
                Stages.all(
                    read.keys().values().stream()
                        .filter(claim -> claim.key().startsWith(prefix) && claim.isLocked())
                        .map(claim -> sessions.destroy(claim.session()).thenApply(done -> true))));
  }

  /**
   * If this fails, the session is left to run out: the key may have arrived, and rivals lost to it.
   */
  private CompletionStage<Boolean> put(String key, String id, Duration keep, String session) {
    String value = START + id + " " + keep.plusNanos(999_999).toMillis();
    return transactions
        .write(key, List.of(Op.requireAbsent(key), Op.lock(key, value, 0, session)))
        .thenCompose(
            result -> {
              if (result.succeeded()) {
                endAfter(keep, session);
                return completedFuture(true);
              }
              if (result.failedAt(0)) {
                return settle(key, id, keep, session);
              }
              end(session, 0);
              throw new IllegalStateException("Consul said " + result.errors());
            });
  }

  /** A proxy may deliver a write twice, so the key that was in the way may be this very claim. */
  private CompletionStage<Boolean> settle(String key, String id, Duration keep, String session) {
    return transactions
        .read(List.of(key))
        .thenCompose(
            read -> {
              Optional<Stored> found = read.get(key);
              if (found.filter(claim -> claim.session().equals(session)).isEmpty()) {
                end(session, 0);
              }
              return found.isPresent()
                  ? completedFuture(isWonBy(id, found.get()))
                  : claim(key, id, keep);
            });
  }

  private boolean isWonBy(String id, Stored claim) {
    Matcher value = VALUE.matcher(claim.value());
    if (!value.matches() || !claim.isLocked()) {
      throw new StoreRefusedException(
          Printable.quote(claim.key()) + " is no claim; delete it", null);
    }
    endAfter(Duration.ofMillis(Long.parseLong(value.group("millis"))), claim.session());
    return value.group("id").equals(id);
  }

  /** Waits 1% longer, for a clock that runs fast. */
  private void endAfter(Duration period, String session) {
    if (timed.size() < MAX_TIMED && timed.add(session)) {
      context.schedule(period.plus(period.dividedBy(100)), () -> end(session, MAX_RETRIES));
    }
  }

  private void end(String session, int retries) {
    sessions
        .destroy(session)
        .whenComplete(
            (done, failure) -> {
              if (failure != null && retries > 0) {
                context.schedule(RETRY, () -> end(session, retries - 1));
              } else {
                timed.remove(session);
              }
            });
  }
}
