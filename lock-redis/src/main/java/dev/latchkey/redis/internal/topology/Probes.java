package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.Reconnector;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.redisson.misc.RedisURI;

/**
 * Asks servers who the masters are. Each server has a connection and at most one question of its
 * own, so a silent one delays no other. Not thread-safe: its answers come on the engine's thread,
 * and it must be used there.
 *
 * @param <R> what a server reports
 */
final class Probes<R> {
  /** Bounds how long a client stays with a master that it could know has been replaced. */
  static final Duration INTERVAL = Duration.ofMillis(500);

  /** Hears each server's answers. */
  interface Listener<R> {
    void onReport(RedisURI server, R report);

    void onFailure(RedisURI server);
  }

  private static final class Probe {
    final Reconnector connector;
    boolean asking;

    Probe(Reconnector connector) {
      this.connector = connector;
    }
  }

  private final StoreContext context;
  private final List<RedisURI> seeds;
  private final Function<RedisURI, Reconnector> connect;
  private final BiFunction<RedisURI, Pipeline, CompletionStage<R>> question;
  private final Listener<R> listener;
  private final Map<RedisURI, Probe> probes = new LinkedHashMap<>();
  private final Map<RedisURI, Throwable> failures = new HashMap<>();
  private volatile List<Reconnector> connectors = List.of();
  private volatile boolean closed;

  Probes(
      StoreContext context,
      List<RedisURI> seeds,
      Function<RedisURI, Reconnector> connect,
      BiFunction<RedisURI, Pipeline, CompletionStage<R>> question,
      Listener<R> listener) {
    this.context = context;
    this.seeds = seeds;
    this.connect = connect;
    this.question = question;
    this.listener = listener;
  }

  List<RedisURI> servers() {
    return List.copyOf(probes.keySet());
  }

  /** Keeps the seeds and these servers, forgets all others, and returns those that are new. */
  List<RedisURI> keep(Collection<RedisURI> discovered) {
    Set<RedisURI> wanted = new LinkedHashSet<>(seeds);
    wanted.addAll(discovered);
    for (RedisURI server : servers()) {
      if (!wanted.contains(server)) {
        failures.remove(server);
        Optional.ofNullable(probes.remove(server)).ifPresent(probe -> probe.connector.close());
      }
    }
    List<RedisURI> added = wanted.stream().filter(s -> !probes.containsKey(s)).toList();
    added.forEach(server -> probes.put(server, new Probe(connect.apply(server))));
    connectors = probes.values().stream().map(probe -> probe.connector).toList();
    return added;
  }

  /** Asks a server, unless it still owes an answer. Returns whether it was asked. */
  boolean ask(RedisURI server) {
    Probe probe = probes.get(server);
    if (closed || probe == null || probe.asking) {
      return false;
    }
    probe.asking = true;
    probe
        .connector
        .use(pipeline -> question.apply(server, pipeline))
        .whenComplete(
            (report, failure) ->
                context.schedule(Duration.ZERO, () -> heard(server, probe, report, failure)));
    return true;
  }

  /** Returns how many servers gave no report when they were last asked. */
  int failureCount() {
    return failures.size();
  }

  /** Returns the most telling failure, if every server has failed and none was merely slow. */
  Optional<Throwable> commonFailure() {
    boolean hopeless =
        failures.size() == probes.size()
            && failures.values().stream()
                .allMatch(failure -> Failures.find(failure, TimeoutException.class).isEmpty());
    return failures.values().stream()
        .filter(failure -> hopeless)
        .max(Comparator.comparing(failure -> failure instanceof StoreRefusedException));
  }

  /** Runs a round now and at each interval until this is closed. For any thread. */
  void start(Runnable round) {
    context.schedule(
        Duration.ZERO,
        () -> {
          keep(List.of());
          repeat(round);
        });
  }

  /** For any thread. */
  void close() {
    closed = true;
    connectors.forEach(Reconnector::close);
  }

  private void repeat(Runnable round) {
    if (!closed) {
      context.schedule(INTERVAL, () -> repeat(round));
      round.run();
    }
  }

  private void heard(RedisURI server, Probe probe, R report, @Nullable Throwable failure) {
    probe.asking = false;
    if (closed || probe.connector.isClosed()) {
      return;
    }
    if (failure == null) {
      failures.remove(server);
      listener.onReport(server, report);
    } else {
      failures.put(server, Failures.unwrap(failure));
      listener.onFailure(server);
    }
  }
}
