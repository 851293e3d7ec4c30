package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.support.RepeatingTask;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.NamePage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * Removes what no request wants: keys that failed writes or dead clients left, and unused gates.
 */
final class Sweeper {
  private static final int QUEUES_AT_ONCE = 256;
  private static final int TRIES = 4;

  /** Four to a lease. A write that arrives later still is left to the sweep of the namespace. */
  private static final int SWEEPS_OF_A_SUSPECT = 40;

  private static final int LEASES_BETWEEN_NAMESPACE_SWEEPS = 10;

  private final ConsulClient client;
  private final ConsulSession session;
  private final Slots slots;
  private final Batcher<Optional<String>, Boolean> batcher;

  /** The queues in which a write may yet arrive, with the number of sweeps left. */
  private final Map<String, Integer> suspects = new LinkedHashMap<>();

  Sweeper(ConsulClient client, ConsulSession session, Slots slots) {
    this.client = client;
    this.session = session;
    this.slots = slots;
    this.batcher = Batcher.create(client.context, QUEUES_AT_ONCE, 1, this::sweepBatch);
    Duration lease = client.context.lease();
    repeat(lease.dividedBy(4), this::sweepSuspects);
    // With no namespace, every folder of other applications would be read as a queue.
    if (!client.context.namespace().isEmpty() && !client.context.isAdminOnly()) {
      repeat(lease.multipliedBy(LEASES_BETWEEN_NAMESPACE_SWEEPS), this::sweepNamespace);
    }
  }

  /** Sweeps a queue now. */
  CompletionStage<Boolean> sweep(String queue) {
    return batcher
        .submit(Optional.of(queue))
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                sweepAgain(queue, 1);
              }
            });
  }

  /** Sweeps a queue again and again for a while. */
  void suspect(String queue) {
    sweepAgain(queue, SWEEPS_OF_A_SUSPECT);
  }

  /** Ends once the sweeps asked for so far are over. */
  CompletionStage<?> idle() {
    return batcher.submit(Optional.empty()).exceptionally(failure -> false);
  }

  private void repeat(Duration pause, Supplier<CompletionStage<?>> task) {
    RepeatingTask.start(
        client.context,
        pause,
        () -> !session.hasEnded(),
        () -> task.get().thenApply(done -> pause));
  }

  private synchronized void sweepAgain(String queue, int times) {
    if (times > 0) {
      suspects.merge(queue, times, Math::max);
    }
  }

  /**
   * Sweeps all suspects, up to the first failure. The session can outlive an outage in which its
   * releases were given up, and each of those keys then blocks its queue until it is swept.
   */
  CompletionStage<Void> sweepSuspects() {
    int count;
    synchronized (this) {
      count = suspects.size();
    }
    CompletionStage<Void> swept = completedFuture(null);
    for (int first = 0; first < count; first += QUEUES_AT_ONCE) {
      int most = Math.min(QUEUES_AT_ONCE, count - first);
      swept = swept.thenCompose(done -> sweepOldestSuspects(most)).thenAccept(done -> {});
    }
    return swept;
  }

  private CompletionStage<List<Boolean>> sweepOldestSuspects(int most) {
    Map<String, Integer> due = new HashMap<>();
    synchronized (this) {
      suspects.entrySet().stream()
          .limit(most)
          .forEach(each -> due.put(each.getKey(), each.getValue()));
      due.keySet().forEach(suspects::remove);
    }
    return Stages.all(
        due.entrySet().stream()
            .map(
                each ->
                    sweep(each.getKey())
                        .whenComplete(
                            (done, failure) ->
                                sweepAgain(
                                    each.getKey(), each.getValue() - (failure == null ? 1 : 0)))));
  }

  /** Takes a random sample, so that many clients share the work. */
  private CompletionStage<?> sweepNamespace() {
    return Listings.names(client.agents, client.layout.root(), "")
        .thenApply(NamePage::names)
        .thenCompose(
            names -> {
              List<String> shuffled = new ArrayList<>(names);
              Collections.shuffle(shuffled);
              return Stages.all(
                  shuffled.stream()
                      .limit(QUEUES_AT_ONCE)
                      .map(client.layout::queue)
                      .map(Optional::of)
                      .map(batcher::submit));
            });
  }

  private CompletionStage<?> sweepBatch(List<Batcher.Call<Optional<String>, Boolean>> batch) {
    return Stages.all(
            batch.stream()
                .flatMap(call -> call.input().stream())
                .distinct()
                .map(queue -> sweepQueue(queue, TRIES)))
        .thenRun(() -> batch.forEach(call -> call.complete(true)));
  }

  /** Tries again at once: the client may be closing, with a gate still on its session. */
  private CompletionStage<Void> sweepQueue(String queue, int tries) {
    if (tries == 0) {
      sweepAgain(queue, 1);
      return completedFuture(null);
    }
    return client
        .transactions
        .read(List.of(queue + "/"))
        .thenCompose(
            read ->
                session
                    .withoutExpired(read.requestsIn(queue))
                    .thenCompose(requests -> tidy(queue, requests, read.get(Layout.gate(queue)))))
        .thenCompose(isTidy -> isTidy ? completedFuture(null) : sweepQueue(queue, tries - 1));
  }

  private CompletionStage<Boolean> tidy(
      String queue, List<Stored> requests, Optional<Stored> gate) {
    List<List<Op>> writes = new ArrayList<>();
    List<Stored> left = new ArrayList<>();
    for (Stored request : requests) {
      if (session.owns(request) && !slots.isInUse(request.key())) {
        writes.add(List.of(Op.deleteUnchanged(request)));
      } else {
        left.add(request);
      }
    }
    if (gate.isPresent() && gate.get().isLatchkeys()) {
      Optional<Stored> heir = left.stream().filter(Stored::isLocked).findFirst();
      if (left.isEmpty()) {
        writes.add(List.of(Op.deleteUnchanged(gate.get())));
      } else if (heir.isPresent()
          && session.owns(gate.get())
          && left.stream().noneMatch(session::owns)) {
        // Other clients' readers still need the gate, and this client may close at any time.
        List<Op> move =
            new ArrayList<>(
                List.of(Op.requireUnchanged(gate.get()), Op.requireUnchanged(heir.get())));
        String value = Stored.value(LockMode.SHARED, heir.get().occupant().id(), "");
        move.addAll(Gates.replace(queue, gate, value, heir.get().session()));
        writes.add(move);
      }
    }
    return Stages.all(writes.stream().map(ops -> client.transactions.write(ops.get(0).key(), ops)))
        .thenApply(results -> results.stream().allMatch(Result::succeeded));
  }
}
