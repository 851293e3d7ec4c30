package dev.latchkey.redis.internal.single;

import dev.latchkey.redis.internal.script.Deployment;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.MasterLink;
import dev.latchkey.redis.internal.script.StoreSetup;
import dev.latchkey.redis.internal.transport.Slots;
import dev.latchkey.redis.internal.transport.Subscription;
import dev.latchkey.spi.Request;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Wakes the first waiter for a name when Redisson releases its {@code RLock} of that name. */
final class RedissonReleases {
  private final StoreSetup setup;
  private final Router router;
  private final Map<MasterLink, Subscription> subscriptions = new HashMap<>();
  private final Map<String, Watch> watches = new HashMap<>();

  RedissonReleases(StoreSetup setup, Router router) {
    this.setup = setup;
    this.router = router;
  }

  private record Watch(MasterLink link, Subscription subscription, Set<Request> waiters)
      implements Subscription.Listener {
    @Override
    public void onMessage(String message) {
      waiters.forEach(Request::wake);
    }

    @Override
    public void onSubscribed() {
      waiters.forEach(Request::wake);
    }
  }

  /** Starts to wake a request, or follows its name to a new master. */
  synchronized void watch(Request request) {
    String key = setup.keys().main(request.name());
    String channel = Keys.redissonChannel(key);
    MasterLink link = router.linkOf(Slots.of(key));
    Watch old = watches.get(channel);
    Set<Request> waiters = old == null ? ConcurrentHashMap.newKeySet() : old.waiters();
    waiters.add(request);
    if (old != null && old.link().equals(link)) {
      return;
    }
    if (old != null) {
      old.subscription().remove(channel);
    }
    boolean sharded = setup.deployment() == Deployment.CLUSTER;
    Subscription subscription =
        subscriptions.computeIfAbsent(
            link, master -> new Subscription(setup.context(), master.endpoint(), sharded));
    Watch watch = new Watch(link, subscription, waiters);
    watches.put(channel, watch);
    subscription.add(channel, watch);
  }

  synchronized void unwatch(Request request) {
    String channel = Keys.redissonChannel(setup.keys().main(request.name()));
    Watch watch = watches.get(channel);
    if (watch != null && watch.waiters().remove(request) && watch.waiters().isEmpty()) {
      watches.remove(channel);
      watch.subscription().remove(channel);
    }
  }

  synchronized void repair() {
    // The watches of a former master move at their waiters' next polls.
    for (MasterLink former :
        subscriptions.keySet().stream().filter(MasterLink::isClosed).toList()) {
      Objects.requireNonNull(subscriptions.remove(former)).close();
    }
    subscriptions.values().forEach(Subscription::repair);
  }

  synchronized void close() {
    subscriptions.values().forEach(Subscription::close);
  }
}
