package dev.latchkey.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KV;
import io.etcd.jetcd.Lease;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.kv.TxnResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.Op;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;

/** jetcd's calls, with their failures told apart. */
final class EtcdCommands {
  private final KV keys;
  private final Lease leases;
  private final StoreContext context;

  /** A read that every user of the namespace may make. */
  private final TxnStep anyRead;

  /** Goes through the Raft log, and changes nothing: not even the revision. */
  private final TxnStep emptyWrite;

  EtcdCommands(Client client, Layout layout, StoreContext context) {
    this.anyRead = TxnStep.always(List.of(Layout.get(layout.tokenOffset())));
    this.emptyWrite = TxnStep.always(List.of(Layout.delete(layout.nothing())));
    this.keys = client.getKVClient();
    this.leases = client.getLeaseClient();
    this.context = context;
  }

  /**
   * Fails if the server is older than 3.3, which would serve lone calls and refuse merged ones.
   * Asking for its version could take rights that the user lacks.
   */
  CompletionStage<?> checkNesting() {
    return context
        .bounded(unbounded(TxnStep.merge(List.of(anyRead, anyRead))))
        .handle(
            (reply, failure) -> {
              if (failure != null && EtcdErrors.isUnknownOperation(failure)) {
                throw new StoreRefusedException("Latchkey needs etcd 3.3 or later", failure);
              }
              return true;
            });
  }

  /** Runs a transaction, with no limit of time but the client's. */
  CompletionStage<TxnResponse> unbounded(TxnStep step) {
    return call(() -> commit(step));
  }

  /** Runs a transaction that is safe to repeat, and that a hold depends on. */
  CompletionStage<TxnResponse> hedged(TxnStep step) {
    return Hedging.call(context, () -> unbounded(step));
  }

  /** Gives the Raft term that a majority is in. Each election begins a new one. */
  CompletionStage<Long> term() {
    return hedged(anyRead).thenApply(reply -> reply.getHeader().getRaftTerm());
  }

  /**
   * Gives a term that is no older than the majority's was when this was called. A read does not
   * promise that on older servers, where a leader whose process was paused can answer one from its
   * own past. A user who may only read gets a read all the same.
   */
  CompletionStage<Long> committedTerm() {
    return hedged(emptyWrite)
        .thenApply(reply -> reply.getHeader().getRaftTerm())
        .exceptionallyCompose(
            failure ->
                Failures.unwrap(failure) instanceof StoreRefusedException
                    ? term()
                    : failedFuture(failure));
  }

  /** Reads as of one instant, which a majority confirms to be the present. */
  CompletionStage<TxnResponse> readAll(List<Op> gets) {
    return context.bounded(unbounded(TxnStep.always(gets)));
  }

  CompletionStage<GetResponse> read(Op get) {
    return readAll(List.of(get)).thenApply(reply -> reply.getGetResponses().get(0));
  }

  /** Runs an operation if all conditions hold, and gives whether they did. */
  CompletionStage<Boolean> onlyIf(Op op, Cmp... conditions) {
    return context
        .bounded(unbounded(TxnStep.onlyIf(op, conditions)))
        .thenApply(TxnResponse::isSucceeded);
  }

  <T> CompletionStage<T> onLease(Function<Lease, CompletionStage<T>> command) {
    return context.bounded(call(() -> command.apply(leases)));
  }

  /** Runs a command on a lease that is safe to repeat, and that a hold depends on. */
  <T> CompletionStage<T> hedgedOnLease(Function<Lease, CompletionStage<T>> command) {
    return Hedging.call(context, () -> call(() -> command.apply(leases)));
  }

  /** Ends a lease, also after the engine has stopped. */
  CompletionStage<?> revoke(long lease) {
    return call(() -> leases.revoke(lease));
  }

  private CompletionStage<TxnResponse> commit(TxnStep step) {
    return keys.txn()
        .If(step.conditions().toArray(Cmp[]::new))
        .Then(step.then().toArray(Op[]::new))
        .Else(step.otherwise().toArray(Op[]::new))
        .commit();
  }

  /**
   * Sends a call once more if etcd turns its token away. jetcd logs in again after such a refusal
   * of any call but a keep-alive, so a read goes in between, whatever comes of it.
   */
  private <T> CompletionStage<T> call(Supplier<CompletionStage<T>> command) {
    return completedFuture(command)
        .thenCompose(Supplier::get)
        .exceptionallyCompose(
            failure ->
                EtcdErrors.isLoginStale(failure)
                    ? commit(anyRead).handle((read, refused) -> command).thenCompose(Supplier::get)
                    : failedFuture(failure))
        .exceptionallyCompose(
            failure -> failedFuture(EtcdErrors.asRefusal(failure).orElse(failure)));
  }
}
