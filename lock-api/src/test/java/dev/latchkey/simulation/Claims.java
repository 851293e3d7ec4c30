package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.MILLISECOND;
import static java.time.Duration.ofNanos;

import dev.latchkey.internal.admin.Claim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes claims, and checks that each period has one winner. */
final class Claims {
  /** The store gave the claim at some time between the call and its answer. */
  private record Win(long calledAt, long answeredAt) {}

  private static final List<String> NAMES = List.of("job-1", "job-2");

  private final World world;
  private final long period;
  private final Map<String, List<Win>> wins = new HashMap<>();

  Claims(World world) {
    this.world = world;
    this.period = MILLISECOND + world.dice.anyScale(world.scenario.lease());
  }

  void claim(Client client, Runnable afterwards) {
    boolean isOneOff = world.dice.oneIn(4);
    String name = isOneOff ? world.oneOffName() : world.dice.pick(NAMES);
    long calledAt = world.now();
    world.count(Count.CLAIMS);
    world.note(client.process, "claims", name, 0);
    client.unfinished++;
    client.process.when(
        new Claim(client.store, name, ofNanos(period), "").start(),
        (won, failure) -> {
          if (failure != null) {
            failed(name, failure);
          } else if (won) {
            world.note(client.process, "wins the claim", name, 0);
            checkWin(name, new Win(calledAt, world.now()));
          } else if (isOneOff) {
            world.fail(Property.PROGRESS, name, "a claim has lost to itself");
          }
          client.unfinished--;
          afterwards.run();
        });
  }

  private void failed(String name, Throwable failure) {
    world.checkExpected(failure);
    if (world.scenario.isCalm()) {
      world.fail(Property.PROGRESS, name, "a claim failed on a healthy store: " + failure);
    }
  }

  private void checkWin(String name, Win win) {
    world.count(Count.CLAIMS_WON);
    List<Win> earlier = wins.computeIfAbsent(name, key -> new ArrayList<>());
    earlier.removeIf(other -> win.answeredAt - other.answeredAt >= period);
    for (Win other : earlier) {
      if (win.answeredAt - Math.min(win.calledAt, other.calledAt) < period) {
        world.fail(
            Property.EXCLUSION,
            name,
            name + " was won twice within its period of " + period / MILLISECOND + " ms");
      }
    }
    earlier.add(win);
  }
}
