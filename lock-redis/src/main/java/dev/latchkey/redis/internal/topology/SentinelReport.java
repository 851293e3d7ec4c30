package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.RedisErrors;
import dev.latchkey.redis.internal.transport.Reply;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.redisson.misc.RedisURI;

/**
 * What one sentinel says of a master.
 *
 * @param epoch the configuration epoch, which each failover raises
 * @param peers the other sentinels that it knows, by id
 */
record SentinelReport(long epoch, RedisURI master, Map<String, RedisURI> peers) {
  /**
   * The sentinel that leads a failover raises its epoch when the replica has been promoted, but
   * SENTINEL MASTER gives the old address until the other replicas have moved. So the address comes
   * from the command that has no such lag, and is read second, never to be older than the epoch.
   */
  static CompletionStage<SentinelReport> read(
      Pipeline pipeline, String masterName, ClientFactory factory) {
    CompletableFuture<Object> state = pipeline.send("SENTINEL", "MASTER", masterName);
    CompletableFuture<Object> address =
        pipeline.send("SENTINEL", "GET-MASTER-ADDR-BY-NAME", masterName);
    CompletableFuture<Object> others = pipeline.send("SENTINEL", "SENTINELS", masterName);
    return CompletableFuture.allOf(state, address, others)
        .exceptionallyCompose(e -> CompletableFuture.failedFuture(RedisErrors.fromSentinel(e)))
        .thenApply(
            all -> {
              Reply master = Reply.of(address.join());
              return new SentinelReport(
                  Long.parseLong(field(state.join(), "config-epoch")),
                  factory.locate(master.text(0), master.text(1)),
                  peersIn(Reply.of(others.join()), factory));
            });
  }

  /** Tells sentinels apart, whatever address each was reached at: each lists all but itself. */
  Set<String> author() {
    return peers.keySet();
  }

  private static Map<String, RedisURI> peersIn(Reply others, ClientFactory factory) {
    return others.fields().stream()
        .collect(
            Collectors.toMap(
                peer -> field(peer, "runid"),
                peer -> factory.locate(field(peer, "ip"), field(peer, "port")),
                (first, second) -> first));
  }

  private static String field(Object pairs, String name) {
    Reply reply = Reply.of(pairs);
    return IntStream.iterate(0, i -> i + 1 < reply.fields().size(), i -> i + 2)
        .filter(i -> reply.text(i).equals(name))
        .mapToObj(i -> reply.text(i + 1))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("The sentinel reported no " + name));
  }
}
