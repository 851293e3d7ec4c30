package dev.latchkey.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.session.QueueRead;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.Batcher.Call;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.jspecify.annotations.Nullable;

/**
 * Merges concurrent writes into transactions, with the reads that follow them sent right behind.
 */
final class Transactions {
  private static final int LANES = 2;

  /** Whether to list the queue after a write. */
  enum Listing {
    NONE,
    /** The write creates the queue, so nothing is ahead of it and only the offset is read. */
    OF_NEW_QUEUE,
    OF_ANY_QUEUE
  }

  /**
   * One caller's operations.
   *
   * @param key the queue that they add to, or else the node that they touch
   * @param onSend runs as they leave. Under overload they can fail without ever leaving.
   */
  record Write(String key, List<Op> ops, Listing listing, Runnable onSend) {}

  /**
   * What came of a write.
   *
   * @param last the result of its last operation
   */
  record Written(OpResult last, @Nullable QueueRead listing) {}

  private final ZooKeeperCommands commands;

  /** An empty answer means that a shared transaction failed, perhaps through another's fault. */
  private final Batcher<Write, Optional<Written>> batcher;

  Transactions(ZooKeeperCommands commands, StoreContext context) {
    this.commands = commands;
    this.batcher = Batcher.create(context, commands.maxWrites(), LANES, this::send);
  }

  CompletionStage<Written> submit(Write write) {
    return batcher
        .submit(write)
        .thenCompose(
            answer ->
                answer.isPresent()
                    ? completedFuture(answer.get())
                    : transact(List.of(write)).get(0));
  }

  /** Runs one operation, and gives false if its node is missing. */
  CompletionStage<Boolean> ifExists(Op op) {
    return ZooKeeperCommands.unless(
        submit(new Write(op.getPath(), List.of(op), Listing.NONE, () -> {})), Code.NONODE);
  }

  private CompletionStage<?> send(List<Call<Write, Optional<Written>>> batch) {
    return Stages.all(Stages.transactions(batch, call -> call.input().key).map(this::answer));
  }

  private CompletionStage<List<Boolean>> answer(List<Call<Write, Optional<Written>>> calls) {
    List<CompletionStage<Written>> results = transact(calls.stream().map(Call::input).toList());
    return Stages.all(
            IntStream.range(0, calls.size())
                .mapToObj(
                    i ->
                        results
                            .get(i)
                            .handle(
                                (written, failure) -> {
                                  if (failure == null) {
                                    calls.get(i).complete(Optional.of(written));
                                  } else if (calls.size() > 1
                                      && Failures.find(failure, RolledBack.class).isPresent()) {
                                    calls.get(i).complete(Optional.empty());
                                  } else {
                                    calls.get(i).fail(failure);
                                  }
                                  return failure == null;
                                })))
        // The writes of a rolled-back batch have been sent again one by one. The lane waits for
        // them, or thousands could queue ahead of the renewals on the one connection.
        .thenCompose(
            succeeded ->
                calls.size() > 1 && succeeded.contains(false)
                    ? commands.sync().thenApply(done -> succeeded)
                    : completedFuture(succeeded));
  }

  private List<CompletionStage<Written>> transact(List<Write> writes) {
    writes.forEach(write -> write.onSend.run());
    CompletionStage<List<OpResult>> transaction =
        commands
            .write(writes.stream().flatMap(write -> write.ops.stream()).toList())
            .exceptionallyCompose(
                failure ->
                    failedFuture(
                        writes.size() > 1 && isVerdict(failure) ? new RolledBack() : failure));
    CompletionStage<Optional<QueueRead>> nothing = completedFuture(Optional.empty());
    CompletionStage<Optional<QueueRead>> offset =
        writes.stream().anyMatch(write -> write.listing == Listing.OF_NEW_QUEUE)
            ? commands.offsetAlone().thenApply(Optional::of)
            : nothing;
    List<CompletionStage<Written>> results = new ArrayList<>();
    int opCount = 0;
    for (Write write : writes) {
      opCount += write.ops.size();
      int last = opCount - 1;
      CompletionStage<Optional<QueueRead>> listing =
          switch (write.listing) {
            case NONE -> nothing;
            case OF_NEW_QUEUE -> offset;
            // The request must learn of its node even if the queue cannot be listed.
            case OF_ANY_QUEUE ->
                commands.listing(write.key).handle((read, failure) -> Optional.ofNullable(read));
          };
      results.add(
          transaction.thenCompose(
              all -> listing.thenApply(read -> new Written(all.get(last), read.orElse(null)))));
    }
    return results;
  }

  /** Returns whether the server turned down an operation, so that none of them took effect. */
  private static boolean isVerdict(Throwable failure) {
    return ZooKeeperCommands.is(
        failure,
        Code.NONODE,
        Code.NODEEXISTS,
        Code.NOTEMPTY,
        Code.NOAUTH,
        Code.NOCHILDRENFOREPHEMERALS,
        Code.QUOTAEXCEEDED);
  }

  private static final class RolledBack extends Exception {
    private static final long serialVersionUID = 1L;

    RolledBack() {
      super("A shared transaction was rolled back", null, false, false);
    }
  }
}
