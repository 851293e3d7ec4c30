package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.IDLE;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Participant;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Rule 1.10. */
final class RetentionChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.RETENTION,
              'a',
              IDLE,
              "holds share a retained grant with rising tokens, and close() frees it",
              RetentionChecks::reused),
          check(
              Rule.RETENTION,
              'b',
              IDLE,
              "a waiter gets the lock although its holder keeps using it",
              RetentionChecks::endsInTime),
          check(
              Rule.RETENTION,
              'c',
              IDLE,
              "the client's own fair and shared requests are not kept out",
              RetentionChecks::yieldsLocally));

  /** No check waits for this long. */
  private static final Duration LONG = Duration.ofHours(1);

  private static final Duration SHORT = Duration.ofMillis(500);

  /** More than one grant has tokens for. */
  private static final int HOLDS = 100;

  private RetentionChecks() {}

  private static void reused(Trial trial) throws Exception {
    LockClient client = trial.open(trial.builder().retain(LONG));
    DistributedLock lock = client.lock(trial.name());
    long token = 0;
    for (int i = 0; i < HOLDS; i++) {
      long next = trial.pass(lock);
      trial.expectRise(token, next, "from one hold to the next");
      token = next;
    }
    // A grant may go back early, as when the store's watch breaks, so each look follows a new hold.
    trial.eventually(
        "inspection shows the grant as retained",
        () -> {
          lock.call(trial.patience(), LockHandle::fencingToken);
          return trial.inspect(trial.name()).holders().stream().anyMatch(Participant::isRetained);
        });
    token = trial.pass(lock);
    client.close();
    trial.expectFree(trial.b().lock(trial.name()), "close() left a retained grant in the store");
    trial.expectRise(token, trial.pass(trial.b().lock(trial.name())), "after a retained grant");
  }

  private static void endsInTime(Trial trial) throws Exception {
    DistributedLock lock = trial.a().lock(trial.name()).withRetain(SHORT);
    trial.pass(lock);
    CompletableFuture<LockHandle> waiter = trial.ask(trial.b().lock(trial.name()));
    AtomicLong highest = new AtomicLong();
    trial.eventually(
        "the waiter is granted",
        () -> {
          lock.tryAcquire(Duration.ZERO)
              .ifPresent(
                  held -> {
                    trial.expect(
                        !waiter.isDone(), "A retained grant served a hold beside another client's");
                    highest.set(held.fencingToken());
                    held.close();
                  });
          return waiter.isDone();
        });
    trial.expectRise(
        highest.get(), trial.await(waiter, "the waiter").fencingToken(), "after a retained grant");
  }

  private static void yieldsLocally(Trial trial) throws Exception {
    for (LockKind kind : List.of(LockKind.FAIR, LockKind.READ)) {
      String name = trial.name(kind.toString());
      trial.pass(trial.a().lock(name).withRetain(LONG));
      trial.expectFree(
          kind.of(trial.a(), name), "A client's retained grant kept out its own request");
    }
  }
}
