package dev.latchkey.redis.internal.single;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.topology.Masters;
import dev.latchkey.redis.internal.transport.Endpoint;
import dev.latchkey.redis.internal.transport.Subscription;
import dev.latchkey.spi.StoreContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Listens to this client's channel: on one master, and on each that it has expected news from.
 *
 * <p>A Cluster passes a message to all its nodes, so one would do. But Redis leaves Nagle's
 * algorithm on between them, which holds some messages back for 40 ms. A message may thus arrive
 * several times, and a repeat costs one check at most. Thread-safe.
 */
final class WakeUps {
  private final StoreContext context;
  private final Masters masters;
  private final Subscription.Listener listener;
  private final Map<Endpoint, Subscription> subscriptions = new ConcurrentHashMap<>();
  private volatile boolean closed;

  WakeUps(StoreContext context, Masters masters, Subscription.Listener listener) {
    this.context = context;
    this.masters = masters;
    this.listener = listener;
  }

  /** Listens on any master. The stage ends once it has agreed, or has had its time. */
  CompletionStage<Boolean> listenAnywhere() {
    List<Endpoint> all = masters.all();
    return all.isEmpty()
        ? completedFuture(false)
        : listenOn(all.get(ThreadLocalRandom.current().nextInt(all.size())));
  }

  /** Listens on a master for as long as it is one. */
  CompletionStage<Boolean> listenOn(Endpoint master) {
    if (subscriptions.containsKey(master)) {
      return completedFuture(true);
    }
    Subscription made = new Subscription(context, master, false);
    // Entered before the flag is read, so that either this or close() sees the other.
    return subscriptions.putIfAbsent(master, made) == null && !closed
        ? made.add(Keys.wakeChannel(context.clientId()), listener)
        : completedFuture(false);
  }

  /** Connects anew to a master whose address may lead to another server now. */
  void reconnect(Endpoint master) {
    Subscription old = subscriptions.get(master);
    if (old != null) {
      old.move();
    }
    repair();
  }

  /** Leaves former masters, which may go on answering and yet hear nothing any more. */
  void repair() {
    List<Endpoint> current = masters.all();
    subscriptions.forEach(
        (server, subscription) -> {
          if (current.contains(server)) {
            subscription.repair();
          } else if (subscriptions.remove(server, subscription)) {
            subscription.close();
          }
        });
    if (subscriptions.isEmpty()) {
      listenAnywhere();
    }
  }

  void close() {
    closed = true;
    subscriptions.values().forEach(Subscription::close);
  }
}
