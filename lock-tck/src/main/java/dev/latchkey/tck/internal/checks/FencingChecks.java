package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;

import dev.latchkey.LockHandle;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Trial;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Rules 3.1 and 3.2, while the store stays up. */
final class FencingChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.RISING_TOKENS,
              'a',
              BUSY,
              "tokens rise under contention of every kind",
              trial -> LockKind.contend(trial).expectRisingTokens()),
          check(
              Rule.RISING_TOKENS,
              'b',
              BUSY,
              "tokens rise after a client has passed the lock among its threads",
              FencingChecks::afterLocalPassing),
          check(
              Rule.DURABLE_TOKENS,
              'a',
              BUSY,
              "tokens rise after the name was idle, and after a revoke",
              FencingChecks::afterIdleAndRevoke),
          check(
                  Rule.DURABLE_TOKENS,
                  'b',
                  BUSY,
                  "tokens rise after the name's state is deleted",
                  FencingChecks::afterDeletion)
              .needing(Capability.DELETION));

  private FencingChecks() {}

  private static void afterLocalPassing(Trial trial) throws Exception {
    LockHandle gate = trial.hold(trial.c().lock(trial.name()));
    List<Long> tokens = new CopyOnWriteArrayList<>();
    int perClient = 100;
    for (int i = 0; i < 2 * perClient; i++) {
      trial
          .ask(trial.client(i % 2).lock(trial.name()))
          .thenAccept(
              held -> {
                tokens.add(held.fencingToken());
                held.releaseAsync();
              });
    }
    trial.awaitWaiters(trial.name(), 2);
    gate.close();
    trial.eventually("every waiter has had its turn", () -> tokens.size() == 2 * perClient);
    for (int i = 1; i < tokens.size(); i++) {
      trial.expectRise(tokens.get(i - 1), tokens.get(i), "as the lock was passed on");
    }
  }

  private static void afterIdleAndRevoke(Trial trial) throws Exception {
    long first = trial.pass(trial.a().lock(trial.name()));
    trial.awaitVacant(trial.name(), "after a release");
    long second = trial.hold(trial.b().lock(trial.name())).fencingToken();
    trial.expectRise(first, second, "after the name was idle");
    trial.revoke(trial.name());
    trial.expectRise(second, trial.pass(trial.c().lock(trial.name())), "after a revoke");
  }

  private static void afterDeletion(Trial trial) throws Exception {
    trial.pass(trial.a().lock(trial.name()));
    long before = trial.hold(trial.a().lock(trial.name())).fencingToken();
    trial.fixture().delete(trial.setup().namespaces().get(0), trial.name());
    trial.expectRise(before, trial.pass(trial.b().lock(trial.name())), "after a deletion");
  }
}
