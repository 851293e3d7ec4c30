package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.SECOND;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The network between one client and one store. */
final class Link {
  /** What becomes of a message during an outage. */
  enum Outage {
    /** It is lost, and nobody is told. */
    SILENT,
    /** Its call fails. */
    REFUSING,
    /** It arrives when the outage is over. */
    STALLED
  }

  private enum Fault {
    NONE,
    LOST,
    FAILED,
    LATE,
    REPEATED
  }

  private static final List<Fault> FAULTS =
      List.of(Fault.LOST, Fault.FAILED, Fault.LATE, Fault.REPEATED);
  private static final IOException RESET = new IOException("connection reset");

  private final World world;
  private final ClientProcess client;
  private final long latency;
  private Outage outage;
  private long outageEnd;
  private long nanosPerCall;
  private long busyUntil;

  Link(World world, ClientProcess client) {
    this.world = world;
    this.client = client;
    this.latency =
        world.scenario.latency() / (world.scenario.workers() == 0 ? 1 : world.dice.pick(1, 1, 4));
    client.links.add(this);
  }

  /** Lets only so many calls a second through. The rest wait in order, however many they are. */
  void limitTo(long callsPerSecond) {
    nanosPerCall = SECOND / callsPerSecond;
  }

  boolean isInUse() {
    return client.isAlive();
  }

  void cut(Outage kind, long length) {
    outage = kind;
    outageEnd = world.now() + length;
  }

  /** Runs an operation in the store, perhaps twice or never, and perhaps brings its answer back. */
  <T> CompletableFuture<T> call(Supplier<T> operation) {
    world.count(Count.STORE_CALLS);
    CompletableFuture<T> reply = new CompletableFuture<>();
    Runnable fail = () -> client.after(latency, () -> reply.completeExceptionally(RESET));
    Runnable arrive =
        () -> {
          T answer = operation.get();
          carry(nextFault(), false, () -> client.run(() -> reply.complete(answer)), fail);
        };
    Fault fault = nextFault();
    carry(fault, true, arrive, fail);
    if (fault == Fault.REPEATED) {
      carry(Fault.LATE, true, operation::get, () -> {});
    }
    return reply;
  }

  /** Sends the client a hint, which even a healthy link may lose or repeat. */
  void hint(Runnable atClient) {
    int copies = world.dice.oneIn(50) ? world.dice.pick(0, 2) : 1;
    for (int i = 0; i < copies; i++) {
      carry(nextFault(), false, () -> client.run(atClient), () -> {});
    }
  }

  private Fault nextFault() {
    Scenario scenario = world.scenario;
    if (!scenario.isRough() || !world.isActive() || !world.dice.oneIn(scenario.faultOdds())) {
      return Fault.NONE;
    }
    world.count(Count.MESSAGE_FAULTS);
    return world.dice.pick(FAULTS);
  }

  private void carry(Fault fault, boolean toStore, Runnable arrive, Runnable fail) {
    if (fault == Fault.FAILED) {
      fail.run();
    } else if (fault != Fault.LOST) {
      long leaves = world.now();
      if (toStore) {
        busyUntil = Math.max(busyUntil, leaves) + nanosPerCall;
        leaves = busyUntil;
      }
      long takes = world.dice.between(latency / 2, latency);
      long late =
          fault == Fault.LATE
              ? world.dice.between(0, 2 * world.scenario.lease() >> world.dice.below(5))
              : 0;
      world.timeline.at(leaves + takes + late, () -> land(toStore, arrive, fail));
    }
  }

  private void land(boolean toStore, Runnable arrive, Runnable fail) {
    if (world.now() >= outageEnd) {
      arrive.run();
    } else if (outage == Outage.REFUSING) {
      fail.run();
    } else if (outage == Outage.STALLED) {
      world.timeline.at(outageEnd, () -> carry(Fault.NONE, toStore, arrive, fail));
    }
  }
}
