package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Phase;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Rule 3.1, for a client that stalls in the middle of an acquire. */
final class StalledClientChecks {
  /** Ends the stalls for a store whose acquire starts again each time a rival gets in. */
  private static final int MOST_ROUND_TRIPS = 8;

  static final List<Check> ALL =
      List.of(
          check(
                  Rule.RISING_TOKENS,
                  'c',
                  Phase.BUSY,
                  "tokens rise when a rival gets in between the round trips of an acquire",
                  StalledClientChecks::rivalBetweenRoundTrips)
              .needing(Capability.PROXY));

  private StalledClientChecks() {}

  /**
   * Lets the client's messages through one at a time, and has a rival try the lock before each. A
   * token that was drawn in one round trip and installed in a later one is then too small.
   */
  private static void rivalBetweenRoundTrips(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    // A call that timed out would be made again after the stalls, with a new token.
    LockClient client =
        trial.open(trial.setup().builder(proxy.url()).storeTimeout(trial.patience()));
    trial.pass(client.lock(trial.name()));
    String name = trial.name("new");
    DistributedLock rival = trial.b().lock(name);
    proxy.holdRequests();
    long delivered = proxy.requestBytes();
    var request = trial.ask(client.lock(name));
    long rivalsToken = 0;
    for (int trip = 0; trip < MOST_ROUND_TRIPS; trip++) {
      long before = delivered;
      trial.happensWithin(
          Duration.ofSeconds(1), () -> request.isDone() || proxy.requestBytes() > before);
      if (request.isDone()) {
        break;
      }
      Optional<LockHandle> between = rival.tryAcquire(Duration.ZERO);
      between.ifPresent(LockHandle::close);
      rivalsToken = between.map(LockHandle::fencingToken).orElse(rivalsToken);
      delivered = proxy.requestBytes();
      // The reply waits until requests are held again, or the next request could slip through.
      proxy.silence();
      proxy.holdReplies();
      proxy.holdRequests();
    }
    proxy.heal();
    LockHandle held = trial.await(request, "the stalled client's grant");
    held.releaseAsync();
    trial.expectRise(rivalsToken, held.fencingToken(), "when its client had stalled");
    trial.expectRise(held.fencingToken(), trial.pass(rival), "of a client that had stalled");
  }
}
