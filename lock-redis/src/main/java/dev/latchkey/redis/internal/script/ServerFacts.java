package dev.latchkey.redis.internal.script;

import dev.latchkey.Guarantee;
import dev.latchkey.internal.support.Versions;
import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.Reply;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** What a server says about itself. Hosted servers often hide some of it, which counts as "no". */
public record ServerFacts(Map<String, String> values, boolean mayPublish) {
  private static final String OLDEST = "6.0";
  private static final System.Logger LOG = System.getLogger(ServerFacts.class.getName());

  public static CompletionStage<ServerFacts> read(Pipeline pipeline) {
    CompletableFuture<Object> info = pipeline.send("INFO").exceptionally(hidden -> "");
    CompletableFuture<Object> config =
        pipeline.send("CONFIG", "GET", "*appendfsync*").exceptionally(hidden -> List.of());
    CompletableFuture<Boolean> mayPublish =
        pipeline
            .send("PUBLISH", Keys.wakeChannel("probe"), "")
            .handle((sent, error) -> error == null);
    // The last call tells a server that hides things from one that refuses us or has gone.
    return CompletableFuture.allOf(info, config, mayPublish)
        .thenCompose(all -> pipeline.send("PING"))
        .thenApply(pong -> new ServerFacts(parse(info.join(), config.join()), mayPublish.join()));
  }

  /** Returns what a store on these servers survives whatever their arrangement. */
  public static Set<Guarantee> guaranteesOf(List<ServerFacts> servers) {
    Set<Guarantee> guarantees = EnumSet.of(Guarantee.TOKENS_SURVIVE_DATA_LOSS);
    if (servers.stream().allMatch(ServerFacts::isDurable)) {
      guarantees.add(Guarantee.SURVIVES_RESTART);
    }
    if (servers.stream().allMatch(ServerFacts::neverEvicts)) {
      guarantees.add(Guarantee.NO_EVICTION);
    } else if (servers.stream().anyMatch(server -> server.values.containsKey("maxmemory"))) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Redis may evict a held lock when its memory is full; set maxmemory-policy to noeviction");
    }
    if (mayUseChannels(servers)) {
      guarantees.add(Guarantee.WAKES_WAITERS);
    } else {
      LOG.log(
          System.Logger.Level.WARNING,
          "The Redis user may not use the channels "
              + Keys.wakeChannel("*")
              + ", so waiters will poll");
    }
    return guarantees;
  }

  /** Goes by the right to publish, since Redisson does not report a refused subscription. */
  public static boolean mayUseChannels(List<ServerFacts> servers) {
    return servers.stream().allMatch(ServerFacts::mayPublish);
  }

  /** Names each version that these servers run, unless they all hide it. */
  public static Optional<String> versionOf(List<ServerFacts> servers) {
    return servers.stream()
        .flatMap(server -> server.version().stream())
        .distinct()
        .sorted()
        .reduce((some, another) -> some + ", " + another);
  }

  public boolean isDurable() {
    return is("aof_enabled", "1")
        && is("appendfsync", "always")
        && is("no-appendfsync-on-rewrite", "no");
  }

  public boolean isSameAs(ServerFacts other) {
    String run = values.get("run_id");
    return run != null && other.is("run_id", run);
  }

  public boolean hasReplicas() {
    return !is("connected_slaves", "0");
  }

  /** Refuses a server that the URL's scheme does not describe. */
  public void checkIsMaster(String what, Deployment deployment) {
    Versions.require("Redis", values.getOrDefault("redis_version", OLDEST), OLDEST);
    String mistake = null;
    if (is("redis_mode", "sentinel") || is("server_mode", "sentinel")) {
      mistake = "a sentinel; use redis-sentinel://host:port/MASTER";
    } else if (is("cluster_enabled", "1") && deployment != Deployment.CLUSTER) {
      mistake = "part of a Cluster; use redis-cluster://";
    } else if (is("role", "slave") && deployment != Deployment.CLUSTER) {
      mistake = "a replica; name its master";
    }
    if (mistake != null) {
      throw new IllegalArgumentException("Cannot use " + what + ": the server is " + mistake);
    }
  }

  private boolean neverEvicts() {
    return is("maxmemory_policy", "noeviction") || is("maxmemory", "0");
  }

  /** Valkey also gives the version of Redis that it is compatible with. */
  private Optional<String> version() {
    return Stream.of("Valkey", "Redis")
        .flatMap(
            product ->
                Stream.ofNullable(values.get(product.toLowerCase(Locale.ROOT) + "_version"))
                    .map(number -> product + " " + number))
        .findFirst();
  }

  private boolean is(String name, String value) {
    return value.equals(values.get(name));
  }

  private static Map<String, String> parse(Object info, Object config) {
    Map<String, String> values = new HashMap<>();
    info.toString()
        .lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> values.put(pair[0], pair[1]));
    Reply pairs = Reply.of(config);
    for (int i = 0; i + 1 < pairs.fields().size(); i += 2) {
      values.put(pairs.text(i), pairs.text(i + 1));
    }
    return values;
  }
}
