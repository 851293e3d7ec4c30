package dev.latchkey.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.RedisErrors;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreRefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisException;
import org.redisson.client.RedisNoScriptException;

/** Runs operations as one call of the lock script. */
public final class ScriptRunner {
  private static final byte[] TEXT = bytes(Script.LOCKS.text());
  private static final byte[] SHA = bytes(Script.LOCKS.sha());

  private final List<String> nodeKeys;
  private final List<byte[]> settings;

  public ScriptRunner(StoreSetup setup) {
    nodeKeys = setup.keys().ofNode();
    settings =
        List.of(
            bytes(setup.context().lease().toMillis()),
            bytes(setup.redissonCompat() ? "redisson" : setup.expectsOthers() ? "plain" : ""),
            bytes(setup.deployment().name().toLowerCase(Locale.ROOT)));
  }

  /** Returns a reply for each operation, which fails if that operation did. */
  public List<CompletableFuture<Reply>> run(
      Pipeline pipeline, List<Operation> operations, boolean asking) {
    Object[] arguments = arguments(operations);
    CompletableFuture<Object> replies =
        pipeline.needsScript()
            ? runInFull(pipeline, arguments, asking)
            : pipeline
                .send(asking, "EVALSHA", arguments)
                .exceptionallyCompose(
                    failure ->
                        failure instanceof RedisNoScriptException
                            ? runInFull(pipeline, arguments, asking)
                            : CompletableFuture.failedFuture(failure));
    List<CompletableFuture<Reply>> each = new ArrayList<>(operations.size());
    for (Operation operation : operations) {
      int index = each.size();
      each.add(replies.thenApply(all -> checked(pipeline, Reply.of(all).array(index), operation)));
    }
    return each;
  }

  private static Reply checked(Pipeline pipeline, Reply reply, Operation operation) {
    Throwable error = errorIn(reply, operation);
    if (error != null) {
      if (reply.text(1).contains("READONLY")) {
        pipeline.close(); // The script caught the error by which a pipeline knows a demoted master.
      }
      throw new CompletionException(error);
    }
    return reply;
  }

  private static CompletableFuture<Object> runInFull(
      Pipeline pipeline, Object[] arguments, boolean asking) {
    Object[] withText = arguments.clone();
    withText[0] = TEXT;
    return pipeline.send(asking, "EVAL", withText);
  }

  private Object[] arguments(List<Operation> operations) {
    List<String> keys = new ArrayList<>(nodeKeys);
    String counters = null;
    for (Operation operation : operations) {
      keys.addAll(operation.keys().keys());
      if (operation.isPacked()) {
        counters = keys.remove(keys.size() - 1);
      }
    }
    if (counters != null) {
      keys.add(counters);
    }
    List<byte[]> all = new ArrayList<>(keys.size() + 2 * operations.size() + 5);
    all.add(SHA);
    all.add(bytes(keys.size()));
    keys.forEach(key -> all.add(bytes(key)));
    all.addAll(settings);
    for (Operation operation : operations) {
      all.add(bytes(operation.name()));
      if (operation.isPacked()) {
        continue;
      }
      all.add(bytes(operation.keys().stripe()));
      all.add(bytes(operation.keys().keys().size()));
      all.add(bytes(operation.arguments().size()));
      operation.arguments().forEach(argument -> all.add(bytes(argument)));
    }
    return all.toArray();
  }

  private static byte[] bytes(Object value) {
    return value.toString().getBytes(UTF_8);
  }

  /** Returns the error that an operation's reply stands for, if any. */
  private static @Nullable Throwable errorIn(Reply reply, Operation operation) {
    return switch (reply.status()) {
      case "error" -> RedisErrors.translate(new RedisException(reply.text(1)));
      case "unusable" ->
          new StoreRefusedException(
              "The Redis key "
                  + Printable.quote(operation.keys().keys().get(0))
                  + " holds a "
                  + reply.text(1)
                  + ", not a lock; use another name or namespace"
                  + (reply.text(1).equals("hash") ? ", or compat=redisson if it is an RLock" : ""),
              null);
      default -> null;
    };
  }
}
