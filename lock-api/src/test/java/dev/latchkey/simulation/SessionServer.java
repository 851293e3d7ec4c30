package dev.latchkey.simulation;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.QueueRead;
import dev.latchkey.internal.session.RequestDriver.JoinResult;
import dev.latchkey.internal.session.SessionLockStore;
import dev.latchkey.internal.session.SessionWaiters;
import dev.latchkey.internal.session.TokenOffset;
import dev.latchkey.internal.session.WatchEvent;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A store whose entries end with their session, for the session kit. It reports changes as etcd
 * does, all of them in order, or as ZooKeeper does, for the entries that a client has read.
 */
final class SessionServer implements SimulatedStore {
  /** A client's session, as the server knows it. */
  static final class Session {
    final SessionWaiters waiters = new SessionWaiters();

    /** What its watch has reported, in order. The client reads this at its own pace. */
    final List<Runnable> reports = new ArrayList<>();

    final Map<String, Node> nodes = new LinkedHashMap<>();
    final Map<String, String> rewritten = new HashMap<>();
    Runnable onReport;
    boolean hasExpired;

    /** Keeps a late join from bringing an entry back, which a real driver does by sweeping. */
    private final Map<String, QueueEntry> removed = new HashMap<>();

    private long expiresAt;
  }

  record Node(QueueEntry entry, Request request, Session owner, Set<Session> watchers) {}

  final boolean reportsAllChanges;
  final ClaimTable claims;
  long revision;
  TokenOffset offset = TokenOffset.ABSENT;

  private final World world;
  private final Map<String, List<Node>> queues = new HashMap<>();
  private final List<Session> sessions = new ArrayList<>();

  SessionServer(World world) {
    this.world = world;
    this.claims = new ClaimTable(world);
    this.reportsAllChanges = world.dice.oneIn(2);
    this.revision = world.dice.anyScale(1 << 18);
  }

  @Override
  public LockStore connect(StoreContext context, Link link) {
    SessionConnection connection = new SessionConnection(world, this, context, link);
    return new SessionLockStore(connection::driver, () -> {});
  }

  @Override
  public boolean has(Request request) {
    return queue(request.name()).stream().anyMatch(node -> node.request == request);
  }

  @Override
  public Optional<String> residue() {
    return queues.keySet().stream().findFirst().map(name -> "an entry for " + name);
  }

  Session open() {
    Session session = new Session();
    sessions.add(session);
    extend(session);
    expireInTime(session);
    return session;
  }

  void extend(Session session) {
    session.expiresAt = world.now() + world.scenario.lease();
  }

  List<Node> queue(String name) {
    return queues.getOrDefault(name, List.of());
  }

  JoinResult join(Session session, String key, Request request, boolean list) {
    QueueEntry removed = session.removed.get(key);
    if (removed != null) {
      return new JoinResult(removed, removed.position(), read(request.name(), node -> true));
    }
    Node node = session.nodes.get(key);
    if (node == null) {
      node =
          new Node(
              new QueueEntry(key, ++revision, request.mode()),
              request,
              session,
              new LinkedHashSet<>(2));
      session.nodes.put(key, node);
      queues.computeIfAbsent(request.name(), name -> new ArrayList<>(2)).add(node);
      reportToAll(WatchEvent.Kind.CREATED, key);
    }
    return new JoinResult(
        node.entry, node.entry.position(), list ? read(request.name(), any -> true) : null);
  }

  QueueRead read(String name, Predicate<Node> which) {
    List<QueueEntry> entries = new ArrayList<>();
    for (Node node : queue(name)) {
      if (which.test(node)) {
        entries.add(node.entry);
      }
    }
    return new QueueRead(entries, offset.value(), reportsAllChanges ? revision : 0);
  }

  boolean remove(Session session, String key) {
    Node node = session.nodes.remove(key);
    if (node == null) {
      session.removed.putIfAbsent(key, new QueueEntry(key, 0, LockMode.EXCLUSIVE));
      return false;
    }
    session.removed.put(key, node.entry);
    revision++;
    queues.computeIfPresent(
        node.request.name(),
        (name, queue) -> queue.removeIf(other -> other == node) && queue.isEmpty() ? null : queue);
    reportToAll(WatchEvent.Kind.REMOVED, key);
    if (!reportsAllChanges) {
      node.watchers.forEach(watcher -> report(watcher, () -> watcher.waiters.removed(key)));
    }
    return true;
  }

  boolean rewrite(Session session, String key, String description) {
    Node node = session.nodes.get(key);
    if (node != null) {
      session.rewritten.put(key, description);
      revision++;
      reportToAll(WatchEvent.Kind.AMENDED, key);
      if (!reportsAllChanges) {
        node.watchers.forEach(watcher -> report(watcher, () -> watcher.waiters.changed(key)));
      }
    }
    return node != null;
  }

  boolean evict(String key) {
    return sessions.stream().anyMatch(owner -> owner.nodes.containsKey(key) && remove(owner, key));
  }

  boolean replaceOffset(TokenOffset expected, byte[] value) {
    if (expected.version() != offset.version()) {
      world.count(Count.WRITE_CONFLICTS);
      return false;
    }
    offset = TokenOffset.parse(value, offset.version() + 1, ++revision);
    reportToAll(WatchEvent.Kind.OFFSET_CHANGED, "offset");
    return true;
  }

  private void expireInTime(Session session) {
    if (world.now() < session.expiresAt) {
      world.timeline.at(session.expiresAt, () -> expireInTime(session));
    } else {
      world.count(Count.SESSIONS_EXPIRED);
      session.hasExpired = true;
      sessions.remove(session);
      List.copyOf(session.nodes.keySet()).forEach(key -> remove(session, key));
    }
  }

  private void reportToAll(WatchEvent.Kind kind, String key) {
    if (reportsAllChanges) {
      List<WatchEvent> events = List.of(new WatchEvent(kind, key, revision));
      for (Session session : sessions) {
        session.reports.add(() -> session.waiters.report(events));
        // A new entry wakes nobody, so that report may as well travel with the next.
        if (kind != WatchEvent.Kind.CREATED) {
          session.onReport.run();
        }
      }
    }
  }

  private static void report(Session session, Runnable report) {
    session.reports.add(report);
    session.onReport.run();
  }
}
