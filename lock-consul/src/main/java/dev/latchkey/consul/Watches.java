package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.consul.Agents.Kind;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.StoreContext;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * Tells waiters when the keys that block them change. None of a session's waiters can be granted
 * before its first in the same queue, so one blocking query serves a queue.
 */
final class Watches {
  /** How long Consul keeps a query open, and so how long one outlasts the waiter that wanted it. */
  static final Duration WAIT = Duration.ofSeconds(10);

  /** Each takes a connection and a thread. The keys of any more queues are polled. */
  private static final int MAX_QUERIES = 16;

  private static final long POLL_MILLIS = 100;

  /** Hears once of a change to a key, and whether that was its removal. */
  private record Follower(Stored seen, Consumer<Boolean> listener) {}

  private final Agents agents;
  private final Transactions transactions;
  private final StoreContext context;
  private final Map<String, NavigableMap<Long, Follower>> queues = new HashMap<>();
  private final Set<String> queried = new HashSet<>();
  private boolean isPolling;

  Watches(Agents agents, Transactions transactions, StoreContext context) {
    this.agents = agents;
    this.transactions = transactions;
    this.context = context;
  }

  /** Has a request follow a key of its queue, in place of any that it followed before. */
  void follow(Stored request, Stored blocker, Consumer<Boolean> listener) {
    String queue = QueueEntry.parentOf(request.key());
    synchronized (this) {
      queues
          .computeIfAbsent(queue, any -> new TreeMap<>())
          .put(request.createdAt(), new Follower(blocker, listener));
    }
    watch(queue);
  }

  void unfollow(Stored request) {
    String queue = QueueEntry.parentOf(request.key());
    synchronized (this) {
      NavigableMap<Long, Follower> followers = queues.get(queue);
      if (followers == null || followers.remove(request.createdAt()) == null) {
        return;
      }
    }
    watch(queue);
  }

  /** Forgets all followers. The requests of a session that has ended never unfollow. */
  synchronized void clear() {
    queues.clear();
  }

  private void watch(String queue) {
    Stored first;
    synchronized (this) {
      NavigableMap<Long, Follower> followers = queues.get(queue);
      if (followers == null || followers.isEmpty()) {
        queues.remove(queue);
        return;
      }
      first = followers.firstEntry().getValue().seen;
      if (queried.contains(first.key())) {
        return;
      }
      if (queried.size() == MAX_QUERIES) {
        first = null;
      } else {
        queried.add(first.key());
      }
    }
    if (first == null) {
      pollSoon();
    } else {
      query(first);
    }
  }

  private void query(Stored seen) {
    String path =
        Layout.path(seen.key()) + "?index=" + seen.modifiedAt() + "&wait=" + WAIT.toSeconds() + "s";
    agents
        .send(new Agents.Call(Kind.WATCH, path, null))
        // Consul 1.12.0 and some proxies decode a path twice, and so answer for another key.
        .thenCompose(response -> path.contains("%") ? check(seen) : believe(seen, response))
        .whenComplete(
            (isSound, failure) -> {
              synchronized (this) {
                queried.remove(seen.key());
              }
              if (failure == null && isSound) {
                watch(QueueEntry.parentOf(seen.key()));
              } else {
                pollSoon();
              }
            });
  }

  private CompletionStage<Boolean> believe(Stored seen, HttpResponse<String> response) {
    report(
        seen.key(),
        response.statusCode() == 404
            ? Optional.empty()
            : Optional.of(Stored.parse(Agents.json(response).getAsJsonArray().get(0))),
        response.headers().firstValueAsLong("X-Consul-Index").orElseThrow());
    return completedFuture(true);
  }

  private void pollSoon() {
    long millis;
    synchronized (this) {
      if (isPolling) {
        return;
      }
      isPolling = true;
      millis = POLL_MILLIS + queues.size();
    }
    context.schedule(Duration.ofMillis(millis), this::poll);
  }

  private void poll() {
    List<Stored> unwatched;
    synchronized (this) {
      unwatched =
          queues.values().stream()
              .flatMap(followers -> followers.values().stream().limit(1))
              .map(Follower::seen)
              .filter(seen -> !queried.contains(seen.key()))
              .toList();
    }
    Stages.all(unwatched.stream().map(this::check))
        .whenComplete(
            (done, failure) -> {
              List<String> all;
              synchronized (this) {
                isPolling = false;
                all = List.copyOf(queues.keySet());
              }
              all.forEach(this::watch);
            });
  }

  /** Reads a key, which is later than {@code seen} was read, and gives whether it has changed. */
  private CompletionStage<Boolean> check(Stored seen) {
    return transactions
        .read(List.of(seen.key()))
        .thenApply(
            read -> {
              Optional<Stored> now = read.get(seen.key());
              report(seen.key(), now, now.map(Stored::modifiedAt).orElse(seen.modifiedAt() + 1));
              return !now.equals(Optional.of(seen));
            });
  }

  /** An answer counts only for followers that saw an earlier index. Otherwise it may be old. */
  private void report(String key, Optional<Stored> now, long index) {
    List<Follower> due = new ArrayList<>();
    synchronized (this) {
      NavigableMap<Long, Follower> followers = queues.get(QueueEntry.parentOf(key));
      while (followers != null && !followers.isEmpty()) {
        Stored seen = followers.firstEntry().getValue().seen;
        if (!seen.key().equals(key) || seen.modifiedAt() >= index) {
          break;
        }
        due.add(followers.pollFirstEntry().getValue());
      }
    }
    for (Follower follower : due) {
      follower.listener.accept(
          now.filter(each -> each.createdAt() == follower.seen.createdAt()).isEmpty());
    }
  }
}
