package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.session.ClaimTimers;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.StoredClaim;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Claims, each a key on a session of its own that is never renewed, so that Consul removes it.
 *
 * <p>A claim can outlast its period: sessions have a shortest life, and a new leader starts every
 * session's timer again. Consul keeps no time from which a client could tell a claim's age. So each
 * client times the claims that it has won or lost to, and ends one a period after it first saw it.
 */
final class Claims implements ClaimStore {
  private static final String START = "latchkey/1 claim ";
  private static final Pattern VALUE =
      Pattern.compile(START + "(?<id>\\S+) (?<millis>\\d{1,12}) (?<description>.*)");

  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final int MAX_RETRIES = 60;

  private final Layout layout;
  private final Agents agents;
  private final Transactions transactions;
  private final Sessions sessions;
  private final StoreContext context;
  private final ClaimTimers timers;

  private record Wanted(String name, String id, Duration keep, String description) {}

  Claims(
      Layout layout,
      Agents agents,
      Transactions transactions,
      Sessions sessions,
      StoreContext context) {
    this.layout = layout;
    this.agents = agents;
    this.transactions = transactions;
    this.sessions = sessions;
    this.context = context;
    this.timers = new ClaimTimers(context);
  }

  @Override
  public CompletionStage<Boolean> take(String name, String id, Duration keep, String description) {
    if (keep.compareTo(Sessions.LONGEST_LIFE) > 0) {
      String limit = "On Consul a claim lasts 48 hours at most, not " + Durations.format(keep);
      return failedFuture(new StoreRefusedException(limit, new IllegalArgumentException(limit)));
    }
    return take(new Wanted(name, id, keep, description));
  }

  @Override
  public CompletionStage<Optional<StoredClaim>> inspect(String name) {
    return find(name).thenApply(found -> found.map(Claims::inFull));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return Listings.names(agents, layout.claims(), prefix);
  }

  @Override
  public CompletionStage<Boolean> clear(String name, String id) {
    return find(name)
        .thenCompose(
            found ->
                found
                    .filter(claim -> parse(claim).group("id").equals(id))
                    .map(this::remove)
                    .orElse(completedFuture(false)));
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
                        .map(this::remove)));
  }

  private CompletionStage<Optional<Stored>> find(String name) {
    String key = layout.claim(name);
    return transactions.read(List.of(key)).thenApply(read -> read.get(key));
  }

  private CompletionStage<Boolean> take(Wanted wanted) {
    return find(wanted.name)
        .thenCompose(
            found ->
                found.isPresent()
                    ? completedFuture(isWonBy(wanted.id, found.get()))
                    : sessions
                        .createForClaim(wanted.keep)
                        .thenCompose(session -> put(wanted, session)));
  }

  /**
   * If this fails, the session is left to run out: the key may have arrived, and rivals lost to it.
   */
  private CompletionStage<Boolean> put(Wanted wanted, String session) {
    String key = layout.claim(wanted.name);
    long millis = wanted.keep.plusNanos(999_999).toMillis();
    String value = START + wanted.id + " " + millis + " " + wanted.description;
    return transactions
        .write(key, List.of(Op.requireAbsent(key), Op.lock(key, value, 0, session)))
        .thenCompose(
            result -> {
              if (result.succeeded()) {
                endAfter(wanted.keep, key, session);
                return completedFuture(true);
              }
              if (result.failedAt(0)) {
                return settle(wanted, session);
              }
              end(session, 0);
              throw new IllegalStateException("Consul said " + result.errors());
            });
  }

  /** A proxy may deliver a write twice, so the key that was in the way may be this very claim. */
  private CompletionStage<Boolean> settle(Wanted wanted, String session) {
    return find(wanted.name)
        .thenCompose(
            found -> {
              if (found.filter(claim -> claim.session().equals(session)).isEmpty()) {
                end(session, 0);
              }
              return found.isPresent()
                  ? completedFuture(isWonBy(wanted.id, found.get()))
                  : take(wanted);
            });
  }

  private boolean isWonBy(String id, Stored claim) {
    Matcher value = parse(claim);
    endAfter(periodOf(value), claim.key(), claim.session());
    return value.group("id").equals(id);
  }

  private static StoredClaim inFull(Stored claim) {
    Matcher value = parse(claim);
    return StoredClaim.of(value.group("id"), value.group("description"))
        .withPeriod(periodOf(value));
  }

  private static Duration periodOf(Matcher value) {
    return Duration.ofMillis(Long.parseLong(value.group("millis")));
  }

  private static Matcher parse(Stored claim) {
    Matcher value = VALUE.matcher(claim.value());
    if (!value.matches() || !claim.isLocked()) {
      throw new StoreRefusedException(
          Printable.quote(claim.key()) + " is no claim; delete it", null);
    }
    return value;
  }

  private CompletionStage<Boolean> remove(Stored claim) {
    return sessions
        .destroy(claim.session())
        .thenRun(() -> timers.stop(claim.key(), claim.session()))
        .thenApply(done -> true);
  }

  private void endAfter(Duration period, String key, String session) {
    timers.start(key, session, period, () -> end(session, MAX_RETRIES));
  }

  private CompletionStage<Void> end(String session, int retries) {
    return sessions
        .destroy(session)
        .thenRun(() -> {})
        .exceptionallyCompose(
            failure ->
                retries > 0
                    ? Stages.after(context, RETRY, () -> end(session, retries - 1))
                    : failedFuture(failure));
  }
}
