package dev.latchkey.redis.internal.single;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.script.Deployment;
import dev.latchkey.redis.internal.script.MasterLink;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.script.StoreSetup;
import dev.latchkey.redis.internal.script.TokenLead;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.redis.internal.transport.Slots;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Reads and raises the token counters of a whole namespace. */
final class TokenCounters {
  /** A Cluster's slots are visited this many at a time, which leaves room for locks in between. */
  private static final int SLOTS_AT_ONCE = 2048;

  /** A bridge that another client runs can raise the floor at any time. */
  private static final Duration LEAD_INTERVAL = Duration.ofSeconds(10);

  final TokenLead lead;

  private final StoreSetup setup;
  private final Router router;

  TokenCounters(StoreSetup setup, Router router) {
    this.setup = setup;
    this.router = router;
    this.lead = new TokenLead(setup.context());
  }

  CompletionStage<Long> highest() {
    return largestOver(0, key -> router.command("HVALS", key).thenApply(Reply::largest))
        .thenCombine(clocks().thenApply(Collections::max), Math::max);
  }

  /**
   * Reads the {@link #lead}, and again at intervals until the client closes. The stage ends with
   * the first reading, and does not fail. A floor is written to every slot, so one slot shows it.
   */
  CompletionStage<Boolean> watchLead() {
    return router
        .command("HVALS", setup.keys().tokens(0))
        .thenApply(Reply::largest)
        .thenCompose(
            highest ->
                router.linkOf(0).clockMicros().thenAccept(clock -> lead.note(highest, clock)))
        .handle(
            (noted, failure) -> {
              setup.context().schedule(LEAD_INTERVAL, this::watchLead);
              return failure == null;
            });
  }

  CompletionStage<Void> raise(long floor) {
    if (setup.deployment() != Deployment.CLUSTER) {
      return write(floor);
    }
    // A token is never more than a span behind the clock. So a floor that the clocks have passed,
    // or soon will, spares a Cluster 16,384 writes.
    return clocks()
        .thenCompose(
            times -> {
              Duration ahead =
                  Duration.of(floor - Collections.min(times), ChronoUnit.MICROS).plusMillis(1);
              if (ahead.isNegative()) {
                return CompletableFuture.completedFuture(null);
              }
              return ahead.compareTo(setup.context().storeTimeout().dividedBy(4)) < 0
                  ? Stages.after(setup.context(), ahead.plusMillis(1), () -> raise(floor))
                  : write(floor);
            });
  }

  private CompletionStage<Void> write(long floor) {
    return largestOver(
            0, key -> router.run(Operation.raiseFloor(key, floor)).thenApply(ok -> floor))
        .thenAccept(raised -> {});
  }

  private CompletionStage<List<Long>> clocks() {
    return Stages.all(router.links().stream().map(MasterLink::clockMicros));
  }

  private CompletionStage<Long> largestOver(
      int firstSlot, Function<String, CompletionStage<Long>> visit) {
    int slots = setup.deployment() == Deployment.CLUSTER ? Slots.COUNT : 1;
    int end = Math.min(slots, firstSlot + SLOTS_AT_ONCE);
    List<String> keys = IntStream.range(firstSlot, end).mapToObj(setup.keys()::tokens).toList();
    CompletionStage<Long> here = Stages.all(keys.stream().map(visit)).thenApply(Collections::max);
    return end == slots
        ? here
        : here.thenCompose(most -> largestOver(end, visit).thenApply(rest -> Math.max(most, rest)));
  }
}
