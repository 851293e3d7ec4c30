package dev.latchkey.redis;

import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.TestCertificates;
import dev.latchkey.tck.StoreFixture;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.redisson.config.Config;

/** What the tests of every deployment share. */
final class Fixtures {
  static final Duration LONG = Duration.ofSeconds(30);

  private Fixtures() {}

  static List<RedisServer> startServers(int count) {
    return IntStream.range(0, count).parallel().mapToObj(i -> new RedisServer().start()).toList();
  }

  static String redlockUrl(List<RedisServer> nodes) {
    return nodes.stream()
        .map(RedisServer::address)
        .collect(Collectors.joining(",", "redlock://", ""));
  }

  static List<String> keys(RedisServer server, String pattern) {
    return ((List<?>) server.command("KEYS", pattern)).stream().map(String::valueOf).toList();
  }

  /**
   * Deletes a main key as an operator would, and counts a namespace's keys but for its counters.
   */
  static StoreFixture withRawAccess(
      StoreFixture fixture,
      Function<String, List<RedisServer>> serversOfKey,
      Supplier<List<RedisServer>> masters) {
    return fixture
        .withDeletion(
            (namespace, name) -> {
              String key = namespace + ":" + name;
              serversOfKey.apply(key).forEach(server -> server.command("DEL", key));
            })
        .withEntryCount(
            namespace ->
                masters.get().stream()
                    .mapToInt(server -> keys(server, "*" + namespace + ":*").size())
                    .sum());
  }

  static void awaitWaiters(LockClient client, String name, int count) {
    await().atMost(LONG).until(() -> client.admin().inspect(name).waiterCount() == count);
  }

  /** Returns a builder whose clients close at once, whatever a test has left them holding. */
  static Locks.Builder builder() {
    return Locks.builder().closeGrace(Duration.ZERO);
  }

  static LockClient connect(String url) {
    return builder().url(url).build();
  }

  /** Takes the lock, releases it, and returns its token. */
  static long use(LockClient client, String name) {
    return client.lock(name).call(LONG, LockHandle::fencingToken);
  }

  static boolean isBusy(LockClient client, String name) {
    Optional<LockHandle> held = client.lock(name).tryAcquire(Duration.ZERO);
    held.ifPresent(LockHandle::close);
    return held.isEmpty();
  }

  static <T> T result(CompletionStage<T> stage) {
    return stage.toCompletableFuture().orTimeout(LONG.toSeconds(), TimeUnit.SECONDS).join();
  }

  /** Waits until the server has extended a key, as only a renewal does. */
  static void awaitRenewal(RedisServer server, String key) {
    long expiry = (Long) server.command("PEXPIRETIME", key);
    await().atMost(LONG).until(() -> (Long) server.command("PEXPIRETIME", key) > expiry);
  }

  static String tlsOptions() {
    var files = TestCertificates.get();
    return "tlsCa=%s&tlsCert=%s&tlsKey=%s"
        .formatted(files.ca(), files.clientCertificate(), files.clientKey());
  }

  static String traceOf(Throwable failure) {
    var trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  static Config redissonConfig(RedisServer server) {
    Config config = smallConfig();
    config.useSingleServer().setAddress(server.url()).setConnectionMinimumIdleSize(1);
    return config;
  }

  static Config redissonConfig(RedisClusterDeployment cluster) {
    Config config = smallConfig();
    config
        .useClusterServers()
        .addNodeAddress(cluster.nodes().get(0).url())
        .setMasterConnectionMinimumIdleSize(1)
        .setSlaveConnectionMinimumIdleSize(1);
    return config;
  }

  /** Asks one sentinel only, and sends it no password. */
  static Config redissonConfig(RedisServer sentinel, String mastersPassword) {
    Config config = smallConfig().setPassword(mastersPassword);
    config
        .useSentinelServers()
        .setMasterName(RedisSentinelDeployment.MASTER_NAME)
        .addSentinelAddress(sentinel.url())
        .setMasterConnectionMinimumIdleSize(1)
        .setSlaveConnectionMinimumIdleSize(1);
    return config;
  }

  private static Config smallConfig() {
    return new Config().setThreads(2).setNettyThreads(2);
  }
}
