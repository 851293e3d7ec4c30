package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.SECOND;

import dev.latchkey.internal.time.Nanos;

/** One client with thousands of holds on a narrow link, and bursts of calls that exceed it. */
final class Overload {
  /** What the link carries in a lease. At 30 s it is 640 calls a second. */
  private static final int CALLS_IN_A_LEASE = 19_200;

  /** Their renewals take five sixths of the link. */
  private static final int MOST_HOLDS = 4_700;

  private static final int LARGEST_BURST = 12_000;

  private final World world;
  private final Scenario scenario;

  Overload(World world) {
    this.world = world;
    this.scenario = world.scenario;
  }

  // The holds are taken while the link is still wide, so that their renewals fall due together.
  void start(Client client) {
    long holds = world.dice.between(20, MOST_HOLDS);
    world.note(client.process, "takes # holds", Trace.ANY_NAME, holds);
    for (long i = 0; i < holds; i++) {
      call(client).waiting(Nanos.NEVER).holding(scenario.duration()).start();
    }
    world.timeline.after(
        world.dice.between(0, scenario.lease()),
        () ->
            client.process.links.forEach(
                link -> link.limitTo(CALLS_IN_A_LEASE * SECOND / scenario.lease())));
    for (int bursts = world.dice.below(3); bursts > 0; bursts--) {
      client.process.after(
          world.dice.between(scenario.lease(), scenario.duration()), () -> burst(client));
    }
  }

  private void burst(Client client) {
    long size = world.dice.between(1, LARGEST_BURST);
    long wait = world.dice.oneIn(2) ? Nanos.NEVER : world.dice.anyScale(2 * scenario.lease());
    world.note(client.process, "makes a burst of # calls", Trace.ANY_NAME, size);
    for (long i = 0; i < size; i++) {
      call(client).waiting(wait).start();
    }
  }

  private AcquireCall call(Client client) {
    return new AcquireCall(world, client, Wanted.plain(world.oneOffName()));
  }
}
