package dev.latchkey.simulation;

import dev.latchkey.internal.time.Nanos;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Workers that make one random call after another, on a few names that they all share. */
final class Workload {
  private static final List<Wanted.Kind> KINDS = List.of(Wanted.Kind.values());

  private final World world;
  private final Scenario scenario;
  private final Dice dice;
  private final Claims claims;
  private final List<String> names;
  private final Wanted semaphore;

  /** Each run has its own mix: some races need a kind of call to be common, and others absent. */
  private final List<Wanted.Kind> mix;

  private final int longHoldOdds;

  Workload(World world) {
    this.world = world;
    this.scenario = world.scenario;
    this.dice = world.dice;
    this.claims = new Claims(world);
    this.names = IntStream.range(0, scenario.names()).mapToObj(i -> "lock-" + i).toList();
    this.semaphore = Wanted.semaphore(dice.pick(1, 2, 3, 10));
    this.mix =
        scenario.nests() && dice.oneIn(4)
            ? List.of(Wanted.Kind.READ)
            : Stream.generate(() -> dice.pick(KINDS)).limit(dice.pick(1, 3, 12)).toList();
    this.longHoldOdds = dice.pick(30, 300, 3_000);
  }

  void start(Client client) {
    if (scenario.nests()) {
      world.deadlocks.startThreads(client, this::wanted);
    }
    // Beside threads, an async worker still gives them local hand-overs and writers to wait behind.
    for (int i = 0; i < (scenario.nests() ? dice.below(2) : scenario.workers()); i++) {
      rest(client, 0);
    }
  }

  private void rest(Client client, long least) {
    client.process.after(least + dice.anyScale(scenario.pace()), () -> work(client));
  }

  private void work(Client client) {
    if (!world.isActive() || client.store.isClosing()) {
      return;
    }
    if (dice.oneIn(12)) {
      claims.claim(client, () -> rest(client, 0));
      return;
    }
    boolean isOneOff = dice.oneIn(12);
    long calledAt = world.now();
    AcquireCall call =
        new AcquireCall(world, client, isOneOff ? Wanted.plain(world.oneOffName()) : wanted())
            .waiting(waitTime())
            .holding(
                dice.oneIn(longHoldOdds)
                    ? dice.between(0, 5 * scenario.lease() / 2)
                    : dice.anyScale(scenario.pace()))
            // A call that is refused at once tests little, and must not swell the counts.
            .then(() -> rest(client, world.now() == calledAt ? scenario.lease() / 2 : 0));
    if (isOneOff && scenario.isCalm()) {
      call.mustSucceed();
    }
    if (dice.oneIn(20)) {
      call.withMaxHold(1 + dice.anyScale(scenario.pace()));
    }
    call.start();
    if (dice.oneIn(10)) {
      client.process.after(
          dice.anyScale(dice.oneIn(2) ? 8 * scenario.latency() : scenario.lease()), call::cancel);
    }
  }

  private Wanted wanted() {
    Wanted.Kind kind = dice.pick(mix);
    return switch (kind) {
      case SEMAPHORE -> semaphore;
      case ALL_OF, ANY_OF ->
          new Wanted(kind, List.of(dice.pick(names), dice.pick(names), dice.pick(names)));
      // Readers alone would never wait.
      case READ ->
          new Wanted(
              dice.oneIn(scenario.nests() ? 3 : 8) ? Wanted.Kind.WRITE : kind,
              List.of(dice.pick(names)));
      default -> new Wanted(kind, List.of(dice.pick(names)));
    };
  }

  private long waitTime() {
    return switch (dice.below(8)) {
      case 0, 1 -> 0;
      case 2 -> Nanos.NEVER;
      default -> dice.anyScale(3 * scenario.lease());
    };
  }
}
