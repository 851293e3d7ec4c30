package dev.latchkey.internal.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.Batcher.Call;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.StoreContext;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * Renews a session's holds. All of them last as long as the session, so a backlog of any size takes
 * two calls: one hold's own renewal, and a list of the session's entries to show that the others
 * are still there.
 */
public final class BulkRenewal {
  /** What one transaction checks. A list costs as much as the session has entries. */
  private static final int MAX_ONE_BY_ONE = 127;

  private static final int LANES = 2;

  private record Hold(String key, Supplier<CompletionStage<Renewal>> alone) {}

  private final Supplier<CompletionStage<Set<String>>> entries;
  private final Batcher<Hold, Renewal> batcher;

  /**
   * Creates the renewal of one session's holds.
   *
   * @param entries gives keys of entries that the session has. Those left out are asked alone.
   */
  public BulkRenewal(StoreContext context, Supplier<CompletionStage<Set<String>>> entries) {
    this.entries = entries;
    this.batcher = Batcher.create(context, Integer.MAX_VALUE, LANES, this::send);
  }

  /**
   * Renews the hold with a key that no other entry can have until the hold is released.
   *
   * @param alone confirms the session and this entry
   */
  public CompletionStage<Renewal> renew(String key, Supplier<CompletionStage<Renewal>> alone) {
    return batcher.submit(new Hold(key, alone));
  }

  private CompletionStage<?> send(List<Call<Hold, Renewal>> batch) {
    if (batch.size() <= MAX_ONE_BY_ONE) {
      return Stages.all(batch.stream().map(BulkRenewal::askAlone));
    }
    return batch
        .get(0)
        .input()
        .alone
        .get()
        .thenCompose(
            first -> {
              batch.get(0).complete(first);
              List<Call<Hold, Renewal>> rest = batch.subList(1, batch.size());
              return first.isGone()
                  ? Stages.all(rest.stream().map(BulkRenewal::askAlone))
                  : entries.get().thenCompose(present -> answer(rest, present, first));
            });
  }

  private static CompletionStage<List<Void>> answer(
      List<Call<Hold, Renewal>> calls, Set<String> present, Renewal ofSession) {
    return Stages.all(
        calls.stream()
            .map(
                call ->
                    present.contains(call.input().key)
                        ? completedFuture(ofSession).thenAccept(call::complete)
                        : askAlone(call)));
  }

  private static CompletionStage<Void> askAlone(Call<Hold, Renewal> call) {
    return Stages.orFail(List.of(call), call.input().alone.get().thenAccept(call::complete));
  }
}
