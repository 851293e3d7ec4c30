package dev.latchkey.internal.record;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.StoredClaim;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Claims, each a record with one entry. */
final class RecordClaims implements ClaimStore {
  /** The least time that a claim allows for its write to reach the store. */
  private static final long LEAST_TRANSIT_MILLIS = 50;

  private final Kit kit;
  private final StoreCalls calls;
  private final Keys keys;

  RecordClaims(Kit kit, StoreCalls calls, Keys keys) {
    this.kit = kit;
    this.calls = calls;
    this.keys = keys;
  }

  @Override
  public CompletionStage<Boolean> take(String name, String id, Duration keep, String description) {
    return kit.clock()
        .refresh()
        .thenCompose(
            sampled -> write(name, id, description, keep.toMillis() + 1, calls.roundTripNanos()));
  }

  @Override
  public CompletionStage<Optional<StoredClaim>> inspect(String name) {
    String key = keys.claim(name);
    return calls
        .send(records -> records.read(key))
        .thenCombine(
            kit.clock().refresh(),
            (found, sampled) -> found.map(RecordFormat::decode).flatMap(this::liveClaim));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return calls
        .send(records -> records.list(keys.claimPrefix(prefix), cursor))
        .thenApply(page -> RecordFormat.namesInUse(page, prefix));
  }

  @Override
  public CompletionStage<Boolean> clear(String name, String id) {
    return kit.clock()
        .refresh()
        .thenCompose(
            sampled ->
                kit.records()
                    .get(keys.claim(name), name)
                    .updater()
                    .submit(Transitions.unclaim(id)));
  }

  // The period must count from when the write lands. A computes a deadline while B's claim is live,
  // and its write is slow. B's claim ends and is deleted, and A's lands with little of it left.
  // The allowance for that stops at the store timeout, since a round trip may have included a pause
  // of this process, and nobody waits longer for the answer.
  private CompletionStage<Boolean> write(
      String name, String id, String description, long keepMillis, long tripNanos) {
    long mostMillis = Math.max(LEAST_TRANSIT_MILLIS, kit.context().storeTimeout().toMillis());
    long transitMillis =
        Math.min(mostMillis, Math.max(LEAST_TRANSIT_MILLIS, NANOSECONDS.toMillis(4 * tripNanos)));
    long start = kit.context().nanoTime();
    return kit.records()
        .get(keys.claim(name), name)
        .updater()
        .submit(Transitions.claim(id, keepMillis + transitMillis, description))
        .thenCompose(
            won -> {
              long took = ClockBounds.atMost(kit.context().nanoTime() - start);
              if (!won || NANOSECONDS.toMillis(took) < transitMillis) {
                return completedFuture(won);
              }
              return transitMillis < mostMillis
                  ? write(name, id, description, keepMillis, took)
                  : failedFuture(new TimeoutException("the claim could not be written in time"));
            });
  }

  private Optional<StoredClaim> liveClaim(LockRecord record) {
    StoreTime now = kit.clock().now();
    return record.withoutExpired(now).entries().stream()
        .findFirst()
        .map(
            entry ->
                StoredClaim.of(entry.id(), entry.description())
                    .withTimeLeft(Duration.ofMillis(Math.max(0, entry.millisLeft(now))))
                    .withPeriod(Duration.ofMillis(entry.leaseMillis())));
  }
}
