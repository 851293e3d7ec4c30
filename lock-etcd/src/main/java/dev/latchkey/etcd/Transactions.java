package dev.latchkey.etcd;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.QueueRead;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.Batcher.Call;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.kv.TxnResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.Op;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Merges concurrent calls into transactions. All but deletions also read the token offset. */
final class Transactions {
  /** etcd allows 128 operations, counting those of the outer transaction and of any one inside. */
  static final int MAX_WRITES = 120;

  private static final int MAX_READS = 127;

  /** Writes and deletions have one lane each: etcd pays by the transaction, so few are best. */
  private static final int WRITE_LANES = 1;

  private static final int READ_LANES = 2;

  /**
   * What came of a write.
   *
   * @param reply the reply to its own part of the transaction
   */
  record Written(TxnResponse reply, long offset, long revision) {}

  private record Write(String queue, TxnStep step) {}

  private final EtcdCommands commands;
  private final Op getOffset;
  private final Batcher<Write, Written> writes;
  private final Batcher<TxnStep, Boolean> deletions;
  private final Batcher<List<String>, QueueRead> reads;

  Transactions(EtcdCommands commands, Layout layout, StoreContext context) {
    this.commands = commands;
    this.getOffset = Layout.get(layout.tokenOffset());
    this.writes = Batcher.create(context, MAX_WRITES, WRITE_LANES, this::sendWrites);
    this.deletions = Batcher.create(context, MAX_WRITES, WRITE_LANES, this::sendDeletions);
    this.reads = Batcher.create(context, MAX_READS, READ_LANES, this::sendReads);
  }

  /**
   * Runs a step that may make a key, in one transaction with any that wait for other queues. Within
   * a queue, each entry needs a revision of its own, and etcd rejects two puts of one key.
   */
  CompletionStage<Written> write(String key, TxnStep step) {
    return writes.submit(new Write(QueueEntry.parentOf(key), step));
  }

  /** Deletes a key if a condition holds, and gives whether it did. */
  CompletionStage<Boolean> delete(String key, Cmp condition) {
    return deletions.submit(TxnStep.onlyIf(Layout.delete(key), condition));
  }

  /** Reads a few requests as of one instant. */
  CompletionStage<QueueRead> read(List<String> keys) {
    return reads.submit(keys);
  }

  private static long offsetIn(TxnResponse reply) {
    List<GetResponse> gets = reply.getGetResponses();
    return Layout.offset(gets.get(gets.size() - 1)).value();
  }

  private CompletionStage<?> sendWrites(List<Call<Write, Written>> batch) {
    return Stages.all(
        Stages.transactions(batch, call -> call.input().queue)
            .map(calls -> isolating(calls, this::transact)));
  }

  private CompletionStage<Void> transact(List<Call<Write, Written>> calls) {
    TxnStep merged = TxnStep.merge(calls.stream().map(call -> call.input().step).toList());
    return commands
        .unbounded(merged.endingWith(getOffset))
        .thenAccept(
            reply -> {
              long offset = offsetIn(reply);
              Iterator<TxnResponse> parts = TxnStep.split(reply, calls.size()).iterator();
              calls.forEach(
                  call ->
                      call.complete(
                          new Written(parts.next(), offset, reply.getHeader().getRevision())));
            });
  }

  private CompletionStage<?> sendDeletions(List<Call<TxnStep, Boolean>> batch) {
    return isolating(
        batch,
        calls ->
            commands
                .unbounded(TxnStep.merge(calls.stream().map(Call::input).toList()))
                .thenAccept(
                    reply -> {
                      Iterator<TxnResponse> parts = TxnStep.split(reply, calls.size()).iterator();
                      calls.forEach(call -> call.complete(parts.next().isSucceeded()));
                    }));
  }

  private CompletionStage<?> sendReads(List<Call<List<String>, QueueRead>> batch) {
    List<List<Call<List<String>, QueueRead>>> transactions = new ArrayList<>();
    int room = 0;
    for (Call<List<String>, QueueRead> call : batch) {
      if (call.input().size() > room) {
        transactions.add(new ArrayList<>());
        room = MAX_READS;
      }
      transactions.get(transactions.size() - 1).add(call);
      room -= call.input().size();
    }
    return Stages.all(transactions.stream().map(calls -> isolating(calls, this::readAll)));
  }

  private CompletionStage<Void> readAll(List<Call<List<String>, QueueRead>> calls) {
    List<Op> gets = calls.stream().flatMap(call -> call.input().stream()).map(Layout::get).toList();
    return commands
        .hedged(TxnStep.always(gets).endingWith(getOffset))
        .thenAccept(
            reply -> {
              long offset = offsetIn(reply);
              Iterator<GetResponse> parts = reply.getGetResponses().iterator();
              for (Call<List<String>, QueueRead> call : calls) {
                List<QueueEntry> found = new ArrayList<>();
                call.input()
                    .forEach(
                        key ->
                            parts
                                .next()
                                .getKvs()
                                .forEach(stored -> found.add(Layout.entry(stored))));
                call.complete(new QueueRead(found, offset, reply.getHeader().getRevision()));
              }
            });
  }

  /** A refusal may be owed to one key's permissions, so each call then goes again by itself. */
  static <I, O> CompletionStage<Void> isolating(
      List<Call<I, O>> calls, Function<List<Call<I, O>>, CompletionStage<Void>> send) {
    return Stages.orFail(
        calls,
        send.apply(calls)
            .exceptionallyCompose(
                failure ->
                    calls.size() > 1 && Failures.unwrap(failure) instanceof StoreRefusedException
                        ? Stages.all(calls.stream().map(call -> isolating(List.of(call), send)))
                            .thenAccept(done -> {})
                        : failedFuture(failure)));
  }
}
