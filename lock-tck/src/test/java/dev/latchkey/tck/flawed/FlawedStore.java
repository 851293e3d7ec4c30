package dev.latchkey.tck.flawed;

import dev.latchkey.Guarantee;
import dev.latchkey.LockMode;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/**
 * A polling client of the {@link FlawedServer}, with one connection for renewals and one for all
 * else.
 */
final class FlawedStore implements LockStore {
  private final Flaw flaw;

  private final StoreContext context;
  private final String keyPrefix;
  private final FlawedConnection calls;
  private final FlawedConnection renewals;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  FlawedStore(Flaw flaw, InetSocketAddress server, StoreContext context) {
    this.flaw = flaw;
    calls = new FlawedConnection(flaw, server, context);
    renewals =
        flaw == Flaw.RENEWALS_QUEUE_BEHIND_ACQUIRES
            ? calls
            : new FlawedConnection(flaw, server, context);
    this.context = context;
    keyPrefix = flaw == Flaw.IGNORES_NAMESPACE ? "" : context.namespace() + ":";
  }

  @Override
  public Ticket ticket(Request request) {
    if (flaw == Flaw.THREAD_FOR_EACH_REQUEST) {
      daemon(closed::join).start();
    }
    return new FlawedTicket(this, flaw, request, context);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return confirm("claim", name, id, millis(keep));
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return call("inspect", name, "").thenApply(words -> snapshot(words, maxWaiters));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, String cursor) {
    return call("list", prefix, "")
        .thenApply(keys -> keys.stream().map(key -> key.substring(keyPrefix.length())).toList())
        .thenApply(names -> NamePage.of(names, null));
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return confirm("revoke", name, holderId);
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return call("highest", "", "").thenApply(words -> Long.parseLong(words.get(0)));
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return call("raise", "", "", floor).thenRun(() -> {});
  }

  @Override
  public Set<Guarantee> guarantees() {
    boolean boasts = flaw == Flaw.PRETENDS_TO_WAKE || flaw == Flaw.SLEEPS_THROUGH_RELEASES;
    return boasts
        ? Set.of(Guarantee.WAKES_WAITERS)
        : Set.of(Guarantee.SURVIVES_RESTART, Guarantee.SURVIVES_FAILOVER);
  }

  @Override
  public void close() {
    closed.complete(null);
    calls.close();
    renewals.close();
  }

  /** Returns a length of time as the server is told it. */
  long millis(Duration length) {
    return length.toMillis() + (flaw == Flaw.TRUSTS_CLIENT_CLOCK ? System.currentTimeMillis() : 0);
  }

  CompletionStage<Boolean> confirm(String verb, String name, Object... rest) {
    return call(verb, name, rest).thenApply(words -> Boolean.parseBoolean(words.get(0)));
  }

  CompletionStage<List<String>> call(String verb, String name, Object... rest) {
    List<?> words =
        Stream.concat(Stream.of(verb, keyPrefix + stored(name)), Stream.of(rest)).toList();
    return (verb.equals("renew") ? renewals : calls).call(words);
  }

  private String stored(String name) {
    return switch (flaw) {
      case FOLDS_CASE -> name.toLowerCase(Locale.ROOT);
      case TRIMS_PATHS -> name.replaceAll("/+$", "");
      default -> name;
    };
  }

  private static Snapshot snapshot(List<String> words, int maxWaiters) {
    List<Occupant> holders = new ArrayList<>();
    List<Occupant> waiters = new ArrayList<>();
    for (int i = 0; i < words.size(); i += 4) {
      LockMode mode = Boolean.parseBoolean(words.get(i + 1)) ? LockMode.SHARED : LockMode.EXCLUSIVE;
      Occupant occupant = Occupant.of(words.get(i), mode, words.get(i + 2));
      long token = Long.parseLong(words.get(i + 3));
      if (token > 0) {
        holders.add(occupant.withToken(token));
      } else {
        waiters.add(occupant);
      }
    }
    return Snapshot.of(holders, waiters.stream().limit(maxWaiters).toList(), waiters.size());
  }

  static Thread daemon(Runnable task) {
    var daemon = new Thread(task, "flawed-store");
    daemon.setDaemon(true);
    return daemon;
  }
}
