package dev.latchkey.consul;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.latchkey.consul.Agents.Kind;
import dev.latchkey.internal.session.TokenOffset;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** Merges concurrent calls into transactions, each of which also reads the token offset. */
final class Transactions {
  /** Older servers allow 64 operations, and two are added to each transaction. */
  private static final int MAX_OPS = 62;

  /** Consul pays for each write with a round of Raft, so a few large ones are best. */
  private static final int WRITE_LANES = 2;

  private static final int READ_LANES = 4;

  private record Write(String group, List<Op> ops) {}

  /** A call's operations, and where its result goes. */
  private record Part(List<Op> ops, Consumer<Result> answer) {}

  private final Agents agents;
  private final Layout layout;
  private final Batcher<Write, Result> writes;
  private final Batcher<List<Op>, Result> reads;

  Transactions(Agents agents, Layout layout, StoreContext context) {
    this.agents = agents;
    this.layout = layout;
    this.writes = Batcher.create(context, MAX_OPS / 2, WRITE_LANES, this::sendWrites);
    this.reads = Batcher.create(context, MAX_OPS / 2, READ_LANES, this::sendReads);
  }

  /**
   * Runs operations, in a transaction with no other call of the same group. The keys that one
   * transaction makes share an index, so two in one queue would share their place and tokens.
   */
  CompletionStage<Result> write(String group, List<Op> ops) {
    return writes.submit(new Write(group, ops));
  }

  /** Reads the keys that have some prefixes as of one instant, from a confirmed leader. */
  CompletionStage<Result> read(List<String> prefixes) {
    return reads.submit(prefixes.stream().map(Op::read).toList());
  }

  /** Runs operations that are safe to repeat, with no wait behind other calls. */
  CompletionStage<Result> writeNow(List<Op> ops) {
    CompletableFuture<Result> result = new CompletableFuture<>();
    return transact(Kind.REPEATABLE, List.of(new Part(ops, result::complete)))
        .thenCompose(done -> result);
  }

  private CompletionStage<?> sendWrites(List<Batcher.Call<Write, Result>> batch) {
    return Stages.all(
        Stages.transactions(batch, call -> call.input().group)
            .map(calls -> calls.stream().map(call -> new Part(call.input().ops, call::complete)))
            .map(parts -> send(Kind.WRITE, parts.toList())));
  }

  private CompletionStage<?> sendReads(List<Batcher.Call<List<Op>, Result>> batch) {
    return send(
        Kind.REPEATABLE,
        batch.stream().map(call -> new Part(call.input(), call::complete)).toList());
  }

  private CompletionStage<Void> send(Kind kind, List<Part> parts) {
    if (parts.stream().mapToInt(part -> part.ops.size()).sum() <= MAX_OPS) {
      return transact(kind, parts);
    }
    int half = parts.size() / 2;
    return send(kind, parts.subList(0, half))
        .thenAcceptBoth(send(kind, parts.subList(half, parts.size())), (first, second) -> {});
  }

  private CompletionStage<Void> transact(Kind kind, List<Part> parts) {
    JsonArray ops = new JsonArray();
    parts.forEach(part -> part.ops.forEach(op -> ops.add(op.toJson())));
    ops.add(Op.read(layout.tokenOffset()).toJson());
    // A read leaves out the keys that the token may not see. This makes it fail instead.
    ops.add(Op.requireAbsent(layout.heartbeat()).toJson());
    return agents
        .send(new Agents.Call(kind, "/v1/txn?consistent", ops.toString()))
        .thenCompose(
            response -> {
              JsonObject reply = Agents.json(response).getAsJsonObject();
              if (response.statusCode() != 200) {
                return repeatOthers(kind, parts, reply.getAsJsonArray("Errors"));
              }
              Result result = result(reply);
              parts.forEach(part -> part.answer.accept(result));
              return completedFuture(null);
            });
  }

  /** Answers the calls that failed, and sends again those that were only rolled back with them. */
  private CompletionStage<Void> repeatOthers(Kind kind, List<Part> parts, JsonArray errors) {
    List<Part> others = new ArrayList<>();
    int start = 0;
    for (Part part : parts) {
      Map<Integer, String> own = new HashMap<>();
      for (JsonElement error : errors) {
        int position = error.getAsJsonObject().get("OpIndex").getAsInt() - start;
        if (position >= 0 && position < part.ops.size()) {
          own.put(position, error.getAsJsonObject().get("What").getAsString());
        }
      }
      if (own.isEmpty()) {
        others.add(part);
      } else {
        part.answer.accept(Result.failed(own));
      }
      start += part.ops.size();
    }
    if (others.size() == parts.size()) {
      throw new StoreRefusedException(
          "Consul refused: " + Printable.quote(errors.toString()), null);
    }
    return others.isEmpty() ? completedFuture(null) : transact(kind, others);
  }

  /**
   * A write or a check gives its key without the value. That must not replace what a read gave: one
   * call lists a queue, the next checks a holder's key, and the holder drops out of the list.
   */
  private Result result(JsonObject reply) {
    NavigableMap<String, Stored> keys = new TreeMap<>();
    if (reply.get("Results") instanceof JsonArray results) {
      for (JsonElement each : results) {
        Stored stored = Stored.parse(each.getAsJsonObject().get("KV"));
        keys.merge(stored.key(), stored, (old, next) -> next.value().isEmpty() ? old : next);
      }
    }
    Stored offset = keys.get(layout.tokenOffset());
    return new Result(
        keys,
        offset == null
            ? TokenOffset.ABSENT
            : TokenOffset.parse(
                offset.value().strip().getBytes(UTF_8), offset.modifiedAt(), offset.modifiedAt()),
        Map.of());
  }
}
