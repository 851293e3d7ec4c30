package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Trial;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * Rule 3.4, with a {@code memory:} store at the bridge's other end. The second namespace keeps the
 * raised floors away from the other checks.
 */
final class BridgeChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.BRIDGED_TOKENS,
              'a',
              BUSY,
              "tokens of an idle name rise on moving out of the store, and back",
              BridgeChecks::idleName),
          check(
              Rule.BRIDGED_TOKENS,
              'b',
              BUSY,
              "a waiter's token is above that of the bridged hold before it",
              BridgeChecks::queuedWaiter));

  private BridgeChecks() {}

  private static void idleName(Trial trial) throws Exception {
    String otherUrl = newMemoryUrl();
    LockClient store = trial.open(builder(trial, trial.fixture().url()));
    LockClient other = trial.open(builder(trial, otherUrl));

    long inStore = trial.pass(store.lock(trial.name()));
    LockClient bridge = bridgeFrom(trial, otherUrl);
    trial.expectRise(inStore, trial.pass(other.lock(trial.name())), "after moving out");

    long inOther = runAhead(trial, other);
    bridge.close();
    trial.expectRise(inOther, trial.pass(store.lock(trial.name())), "after moving back");
  }

  private static void queuedWaiter(Trial trial) throws Exception {
    String otherUrl = newMemoryUrl();
    LockClient store = trial.open(builder(trial, trial.fixture().url()));
    LockClient bridge = bridgeFrom(trial, otherUrl);
    LockHandle gate = trial.hold(store.fairLock(trial.name()));
    runAhead(trial, trial.open(builder(trial, otherUrl)));

    CompletableFuture<LockHandle> bridged = trial.ask(bridge.fairLock(trial.name()));
    trial.awaitWaiters(store, trial.name(), 1);
    CompletableFuture<LockHandle> waiter = trial.ask(store.fairLock(trial.name()));
    trial.awaitWaiters(store, trial.name(), 2);
    gate.close();
    LockHandle first = trial.await(bridged, "the bridge's turn");
    first.close();
    long next = trial.await(waiter, "the waiter's turn").fencingToken();
    trial.expectRise(first.fencingToken(), next, "of a bridged hold");
  }

  /** Uses up tokens faster than a store that counts its grants does, and returns the last. */
  private static long runAhead(Trial trial, LockClient other) {
    long token = 0;
    for (int i = 0; i < 1_000; i++) {
      token = other.fairLock(trial.name()).call(trial.patience(), LockHandle::fencingToken);
    }
    return token;
  }

  private static LockClient bridgeFrom(Trial trial, String otherUrl) {
    return trial.open(builder(trial, trial.fixture().url()).bridgeFrom(otherUrl));
  }

  private static Locks.Builder builder(Trial trial, String url) {
    return trial.setup().builder(url).namespace(trial.setup().namespaces().get(1));
  }

  private static String newMemoryUrl() {
    return "memory:tck-" + UUID.randomUUID();
  }
}
