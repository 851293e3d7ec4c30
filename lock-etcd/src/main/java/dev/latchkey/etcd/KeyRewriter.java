package dev.latchkey.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.Batcher.Call;
import dev.latchkey.spi.StoreContext;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.kv.TxnResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * Puts existing keys again: on their group's present lease, and with a new value if asked. A put
 * keeps the key's create revision, and so the request's place and tokens.
 *
 * <p>Each put depends on the key being as it was just read. Otherwise an amendment could time out,
 * the key move to a new lease, and the amendment then arrive and put it back on the old one, which
 * nobody keeps alive. A late move could likewise undo a downgrade.
 */
final class KeyRewriter {
  private static final int LANES = 2;

  /** What became of a key. Both numbers are 0 if it does not exist. */
  record Result(long createdAt, long lease) {
    static final Result ABSENT = new Result(0, 0);
  }

  /** The key changed between the read and the put. */
  private static final Result OVERTAKEN = new Result(-1, -1);

  private record Change(String key, GroupLease lease, Function<KeyValue, ByteSequence> value) {}

  private record Put(Call<Change, Result> call, TxnStep step, Result ifDone) {}

  private final EtcdCommands commands;
  private final Batcher<Change, Result> changes;

  KeyRewriter(EtcdCommands commands, StoreContext context) {
    this.commands = commands;
    this.changes = Batcher.create(context, Transactions.MAX_WRITES, LANES, this::send);
  }

  /** Moves a key to the present lease, unless it is there. */
  CompletionStage<Result> move(String key, GroupLease lease) {
    return replace(key, lease, KeyValue::getValue);
  }

  /** Moves a key, and gives it a value that may depend on what is stored. */
  CompletionStage<Result> replace(
      String key, GroupLease lease, Function<KeyValue, ByteSequence> value) {
    return lease
        .endingIfGone(changes.submit(new Change(key, lease, value)))
        .thenCompose(
            result ->
                result.equals(OVERTAKEN) ? replace(key, lease, value) : completedFuture(result));
  }

  private CompletionStage<?> send(List<Call<Change, Result>> batch) {
    return Stages.all(
        Stages.transactions(batch, call -> call.input().key)
            .map(calls -> Transactions.isolating(calls, this::readThenPut)));
  }

  /** The lease is chosen after the read, so it is never older than one that a key was found on. */
  private CompletionStage<Void> readThenPut(List<Call<Change, Result>> calls) {
    return commands
        .hedged(TxnStep.always(calls.stream().map(call -> Layout.get(call.input().key)).toList()))
        .thenCompose(read -> put(plan(calls, read.getGetResponses())));
  }

  /** Answers the calls that need no put, and returns the puts of the others. */
  private static List<Put> plan(List<Call<Change, Result>> calls, List<GetResponse> found) {
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      Call<Change, Result> call = calls.get(i);
      if (found.get(i).getKvs().isEmpty()) {
        call.complete(Result.ABSENT);
        continue;
      }
      KeyValue stored = found.get(i).getKvs().get(0);
      ByteSequence value = call.input().value.apply(stored);
      long leaseId = call.input().lease.present();
      Result result = new Result(stored.getCreateRevision(), leaseId);
      if (stored.getLease() == leaseId && stored.getValue().equals(value)) {
        call.complete(result);
      } else {
        String key = call.input().key;
        TxnStep step =
            TxnStep.onlyIf(
                Layout.put(key, value.getBytes(), leaseId),
                Layout.modifiedAt(key, stored.getModRevision()));
        puts.add(new Put(call, step, result));
      }
    }
    return puts;
  }

  private CompletionStage<Void> put(List<Put> puts) {
    if (puts.isEmpty()) {
      return completedFuture(null);
    }
    return commands
        .hedged(TxnStep.merge(puts.stream().map(Put::step).toList()))
        .thenAccept(
            reply -> {
              List<TxnResponse> parts = TxnStep.split(reply, puts.size());
              for (int i = 0; i < puts.size(); i++) {
                Put put = puts.get(i);
                put.call.complete(parts.get(i).isSucceeded() ? put.ifDone : OVERTAKEN);
              }
            });
  }
}
