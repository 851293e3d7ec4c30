package dev.latchkey.redis;

import dev.latchkey.spi.Batcher;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.redisson.client.RedisClient;

/** The way to one master: batches of operations over a connection that is replaced on demand. */
final class Link {
  /** A full batch keeps the server for a few milliseconds. */
  private static final int MAX_BATCH = 128;

  /** The server runs one batch while the client reads another. More lanes mean smaller batches. */
  private static final int LANES = 2;

  /** In Redlock the client has the other nodes' replies to read meanwhile. */
  private static final int REDLOCK_LANES = 1;

  private final Setup setup;
  private final Supplier<RedisClient> client;
  private final Connector connector;
  private final ScriptRunner scripts;
  private final Batcher<Operation, Reply> batcher;

  /** Creates a link that uses no connection before the stage from {@code greeting} succeeds. */
  Link(Setup setup, Supplier<RedisClient> client, Function<Wire, CompletionStage<?>> greeting) {
    this.setup = setup;
    this.client = client;
    this.connector = new Connector(setup.context(), client, greeting);
    this.scripts = new ScriptRunner(setup);
    int lanes = setup.deployment() == Deployment.REDLOCK ? REDLOCK_LANES : LANES;
    this.batcher = Batcher.create(setup.context(), MAX_BATCH, lanes, this::send);
  }

  RedisClient client() {
    return client.get();
  }

  CompletionStage<Reply> run(Operation operation) {
    return batcher.submit(operation);
  }

  /** Runs an operation that another node of a Cluster has redirected with ASK. */
  CompletionStage<Reply> runAsking(Operation operation) {
    return use(wire -> runOn(wire, List.of(operation), true).get(0));
  }

  CompletableFuture<Object> command(String name, Object... arguments) {
    return use(wire -> wire.send(name, arguments));
  }

  /** Runs an action on the connection, after those of earlier calls. */
  <T> CompletableFuture<T> use(Function<Wire, CompletionStage<T>> action) {
    return connector.use(action);
  }

  boolean isClosed() {
    return connector.isClosed();
  }

  void close() {
    connector.close();
  }

  private CompletionStage<?> send(List<Batcher.Call<Operation, Reply>> batch) {
    List<Operation> operations = batch.stream().map(Batcher.Call::input).toList();
    return use(wire -> CompletableFuture.completedFuture(runOn(wire, operations, false)))
        .thenCompose(
            replies -> {
              CompletableFuture<?>[] answered = new CompletableFuture<?>[batch.size()];
              Arrays.setAll(answered, i -> answer(batch.get(i), replies.get(i)));
              return CompletableFuture.allOf(answered);
            });
  }

  private static CompletableFuture<?> answer(
      Batcher.Call<Operation, Reply> call, CompletableFuture<Reply> answer) {
    return answer.handle(
        (reply, failure) -> {
          if (failure == null) {
            call.complete(reply);
          } else {
            call.fail(RedisErrors.translate(failure));
          }
          return call;
        });
  }

  private List<CompletableFuture<Reply>> runOn(
      Wire wire, List<Operation> operations, boolean asking) {
    // In a Cluster a script may touch one slot only, so there a batch is a pipeline of scripts.
    List<CompletableFuture<Reply>> replies =
        setup.deployment() == Deployment.CLUSTER
            ? operations.stream()
                .map(one -> scripts.run(wire, List.of(one), asking).get(0))
                .toList()
            : scripts.run(wire, operations, asking);
    return setup.replicas() == 0 ? replies : ReplicaWait.after(replies, operations, wire, setup);
  }
}
