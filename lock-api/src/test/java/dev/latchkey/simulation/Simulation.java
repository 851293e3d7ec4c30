package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.SECOND;

import java.util.Optional;
import java.util.function.Supplier;
import java.util.logging.Filter;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * One run: work and faults for some leases, and then calm, in which everything must come to rest.
 */
public final class Simulation {
  /** Kept here, since the logging framework forgets a logger that nobody refers to. */
  private static final Logger ENGINE_LOG = Logger.getLogger("dev.latchkey");

  private final World world;
  private final Scenario scenario;
  private final Fleet fleet;

  private Simulation(Scenario scenario, Trace trace) {
    this.scenario = scenario;
    this.world = new World(scenario, trace);
    this.fleet =
        new Fleet(
            world,
            scenario.conditions() == Scenario.Conditions.OVERLOAD
                ? new Overload(world)::start
                : new Workload(world)::start);
  }

  /**
   * Runs a seed on the calling thread.
   *
   * @throws AssertionError with the seed and a trace, if a property is broken
   */
  public static Result run(long seed) {
    try {
      return run(seed, new Trace(null));
    } catch (Violation found) {
      // Only now is it known which name to trace. Should the replay differ, the first error stands.
      run(seed, new Trace(found.name));
      throw found;
    }
  }

  private static Result run(long seed, Trace trace) {
    Simulation simulation = new Simulation(Scenario.of(seed), trace);
    Thread thread = Thread.currentThread();
    Filter usual = ENGINE_LOG.getFilter();
    ENGINE_LOG.setFilter(record -> Thread.currentThread() != thread || simulation.logged(record));
    try {
      return simulation.run();
    } finally {
      ENGINE_LOG.setFilter(usual);
    }
  }

  private Result run() {
    fleet.start();
    new Faults(world, fleet).start();
    // The last pause, outage or late message ends within two leases.
    world.runUntil(scenario.duration() + (scenario.isRough() ? 2 : 1) * scenario.lease());

    boolean overloaded = scenario.conditions() == Scenario.Conditions.OVERLOAD;
    // A slow link may take long over a backlog, so the time allowed starts again whenever a call
    // ends.
    while (callsLeft() > 0) {
      int before = callsLeft();
      await(
          Property.PROGRESS,
          overloaded ? 40 : 6,
          () -> unfinishedCalls().filter(call -> callsLeft() >= before));
    }
    await(Property.RESIDUE, overloaded ? 20 : 4, this::residue);
    fleet.clients().forEach(client -> client.process.run(() -> probe(client)));
    await(Property.PROGRESS, 3, this::unfinishedCalls);
    return world.result();
  }

  /** Runs until nothing is wrong, for at most some leases and the slack of a coarse clock. */
  private void await(Property property, int leases, Supplier<Optional<String>> wrong) {
    long limit = world.now() + leases * scenario.lease() + 10 * SECOND;
    for (Optional<String> found = wrong.get(); found.isPresent(); found = wrong.get()) {
      if (world.now() > limit) {
        world.fail(
            property, Trace.ANY_NAME, "long after the last fault there is still " + found.get());
      }
      world.runUntil(world.now() + scenario.lease() / 2);
    }
  }

  private int callsLeft() {
    return fleet.clients().stream().mapToInt(client -> client.unfinished).sum();
  }

  private Optional<String> unfinishedCalls() {
    return fleet.clients().stream()
        .filter(client -> client.unfinished > 0)
        .findFirst()
        .map(client -> "a call of client " + client.process.number);
  }

  private Optional<String> residue() {
    return fleet.stores().stream()
        .flatMap(store -> store.residue().stream())
        .findFirst()
        .or(
            () ->
                world.histories().stream()
                    .flatMap(history -> history.requests().stream())
                    .findFirst()
                    .map(left -> "an unreleased request for " + left.request.name()))
        .or(
            () ->
                fleet.clients().stream()
                    .flatMap(client -> Retained.by(client).stream())
                    .findFirst());
  }

  /** Shows that a client still works, and has room for as many waiters as it had at first. */
  private void probe(Client client) {
    for (int i = 0; i < Scenario.FEW_WAITERS; i++) {
      // On a bridge from a store of records, a far client races the others for a token counter.
      new AcquireCall(world, client, Wanted.plain(world.oneOffName()))
          .waiting(3 * scenario.lease() + 5 * SECOND)
          .mustSucceed()
          .start();
    }
  }

  /** The loop logs what a task throws, and goes on. Returns false, to keep the log quiet. */
  private boolean logged(LogRecord record) {
    if (record.getThrown() != null) {
      world.failBy(record.getThrown());
    }
    return false;
  }
}
