package dev.latchkey.redis.internal.script;

import dev.latchkey.redis.internal.transport.Endpoint;
import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.Reconnector;
import dev.latchkey.redis.internal.transport.RedisErrors;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.spi.Batcher;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** The way to one master: batches of operations over a connection that is replaced on demand. */
public final class MasterLink {
  /** A full batch keeps the server for a few milliseconds. */
  private static final int MAX_BATCH = 128;

  /** The server runs one batch while the client reads another. More lanes mean smaller batches. */
  private static final int LANES = 2;

  /** In Redlock the client has the other nodes' replies to read meanwhile. */
  private static final int REDLOCK_LANES = 1;

  private final StoreSetup setup;
  private final Endpoint endpoint;
  private final Reconnector connector;
  private final ScriptRunner scripts;
  private final Batcher<Operation, Reply> batcher;

  /** Creates a link that uses no connection before the stage from {@code greeting} succeeds. */
  public MasterLink(
      StoreSetup setup, Endpoint endpoint, Function<Pipeline, CompletionStage<?>> greeting) {
    this.setup = setup;
    this.endpoint = endpoint;
    this.connector = new Reconnector(setup.context(), endpoint, greeting);
    this.scripts = new ScriptRunner(setup);
    int lanes = setup.deployment() == Deployment.REDLOCK ? REDLOCK_LANES : LANES;
    this.batcher = Batcher.create(setup.context(), MAX_BATCH, lanes, this::send);
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  public CompletionStage<Reply> run(Operation operation) {
    return batcher.submit(operation);
  }

  /** Runs an operation that another node of a Cluster has redirected with ASK. */
  public CompletionStage<Reply> runAsking(Operation operation) {
    return use(pipeline -> runOn(pipeline, List.of(operation), true).get(0));
  }

  public CompletableFuture<Object> command(String name, Object... arguments) {
    return use(pipeline -> pipeline.send(name, arguments));
  }

  /** Gives the server's time in microseconds, which no token since lost was above. */
  public CompletionStage<Long> clockMicros() {
    return command("TIME")
        .thenApply(Reply::of)
        .thenApply(time -> Long.parseLong(time.text(0)) * 1_000_000 + Long.parseLong(time.text(1)));
  }

  /** Runs an action on the connection, after those of earlier calls. */
  public <T> CompletableFuture<T> use(Function<Pipeline, CompletionStage<T>> action) {
    return connector.use(action);
  }

  public boolean isClosed() {
    return connector.isClosed();
  }

  public void close() {
    connector.close();
  }

  private CompletionStage<?> send(List<Batcher.Call<Operation, Reply>> batch) {
    List<Operation> operations = batch.stream().map(Batcher.Call::input).toList();
    return use(pipeline -> CompletableFuture.completedFuture(runOn(pipeline, operations, false)))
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
      Pipeline pipeline, List<Operation> operations, boolean asking) {
    // In a Cluster a script may touch one slot only, so there a batch is a pipeline of scripts.
    List<CompletableFuture<Reply>> replies =
        setup.deployment() == Deployment.CLUSTER
            ? operations.stream()
                .map(one -> scripts.run(pipeline, List.of(one), asking).get(0))
                .toList()
            : scripts.run(pipeline, operations, asking);
    return setup.replicas() == 0
        ? replies
        : ReplicaWait.after(replies, operations, pipeline, setup);
  }
}
