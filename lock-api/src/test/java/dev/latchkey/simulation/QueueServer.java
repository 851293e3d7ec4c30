package dev.latchkey.simulation;

import dev.latchkey.LockMode;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A store that keeps the queues itself, and runs each call in one step, as Redis and SQL do. */
final class QueueServer implements SimulatedStore {
  /** One request in a queue. A late acquire may add another entry for the same request. */
  static final class Entry {
    final Request request;
    final Link link;
    long expiresAt;
    long token;
    String description;

    Entry(Request request, Link link) {
      this.request = request;
      this.link = link;
      this.description = request.description();
    }
  }

  final int span;
  final ClaimTable claims;

  private final World world;
  private final Map<String, List<Entry>> queues = new HashMap<>();

  private final Map<String, Snapshot> onReplica = new HashMap<>();
  private long lastToken;

  QueueServer(World world) {
    this.world = world;
    this.claims = new ClaimTable(world);
    this.span = world.dice.pick(1, 2, Outcome.MAX_SPAN);
    this.lastToken = world.dice.anyScale(1 << 24);
  }

  @Override
  public LockStore connect(StoreContext context, Link link) {
    return new QueueProvider(this, context, link);
  }

  @Override
  public boolean has(Request request) {
    return queues.getOrDefault(request.name(), List.of()).stream()
        .anyMatch(entry -> entry.request == request);
  }

  @Override
  public Optional<String> residue() {
    return queues.values().stream()
        .flatMap(List::stream)
        .filter(entry -> entry.expiresAt > world.now())
        .map(entry -> "a request for " + entry.request.name())
        .findFirst();
  }

  /** Extends a request's entry, or adds one if it may. Returns null if there is none. */
  Entry acquire(Request request, Link link, boolean mayJoin) {
    Entry entry = find(request);
    if (entry == null && mayJoin) {
      List<Entry> queue = queues.computeIfAbsent(request.name(), name -> new ArrayList<>(2));
      if (request.mayQueue() || admits(queue, queue.size(), request.mode())) {
        entry = new Entry(request, link);
        queue.add(entry);
        grant(queue, entry);
      }
    }
    if (entry != null) {
      extend(entry);
    }
    return entry;
  }

  boolean renew(Entry entry) {
    boolean isLive = find(entry.request) == entry;
    if (isLive) {
      extend(entry);
    }
    return isLive;
  }

  boolean release(Request request) {
    return remove(request.name(), entry -> entry.request == request);
  }

  boolean revoke(String name, String id) {
    return remove(name, entry -> entry.token != 0 && entry.request.id().equals(id));
  }

  /** Returns the highest token given out, after raising it to at least {@code floor}. */
  long raiseTokens(long floor) {
    lastToken = Math.max(lastToken, floor);
    return lastToken;
  }

  /** In rough conditions, answers some inspections as a replica that has fallen behind would. */
  Snapshot perhapsStale(String name, Snapshot present) {
    if (!world.scenario.nests() || !world.scenario.isRough() || !world.dice.oneIn(5)) {
      return present;
    }
    Snapshot stale = onReplica.put(name, present);
    return stale == null ? present : stale;
  }

  /** Returns the live entry of a request, or null. */
  Entry find(Request request) {
    for (Entry entry : live(request.name())) {
      if (entry.request == request) {
        return entry;
      }
    }
    return null;
  }

  /** Returns a name's queue. Expired entries leave it only now, when somebody looks. */
  List<Entry> live(String name) {
    List<Entry> queue = queues.getOrDefault(name, List.of());
    if (!queue.isEmpty() && queue.removeIf(entry -> entry.expiresAt <= world.now())) {
      grant(queue, null);
    }
    return queue;
  }

  private void extend(Entry entry) {
    entry.expiresAt = world.now() + world.scenario.lease();
  }

  private boolean remove(String name, Predicate<Entry> which) {
    List<Entry> queue = live(name);
    boolean removed = !queue.isEmpty() && queue.removeIf(which);
    grant(queue, null);
    if (queue.isEmpty()) {
      queues.remove(name);
    }
    return removed;
  }

  /** Grants the head of a queue, and tells all but the one who is asking. */
  private void grant(List<Entry> queue, Entry asking) {
    for (int i = 0; i < queue.size() && admits(queue, i, queue.get(i).request.mode()); i++) {
      Entry entry = queue.get(i);
      if (entry.token == 0) {
        entry.token = lastToken + 1;
        lastToken += span;
        if (entry != asking) {
          entry.link.hint(entry.request::wake);
        }
      }
    }
  }

  private static boolean admits(List<Entry> queue, int place, LockMode mode) {
    for (int i = 0; i < place; i++) {
      if (mode == LockMode.EXCLUSIVE || queue.get(i).request.mode() == LockMode.EXCLUSIVE) {
        return false;
      }
    }
    return true;
  }
}
