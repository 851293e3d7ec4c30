package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Rule 1.7. */
final class CompositeChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.COMPOSITES,
              'a',
              BUSY,
              "allOf takes all its names or none",
              CompositeChecks::allOrNone),
          check(
              Rule.COMPOSITES,
              'b',
              BUSY,
              "allOf in opposite orders does not deadlock",
              CompositeChecks::noDeadlock),
          check(
              Rule.COMPOSITES,
              'c',
              BUSY,
              "anyOf holds one name, whichever is freed first",
              CompositeChecks::exactlyOne),
          check(
              Rule.COMPOSITES,
              'd',
              BUSY,
              "a semaphore gives all its permits and no more",
              CompositeChecks::permits));

  private CompositeChecks() {}

  private static void allOrNone(Trial trial) throws Exception {
    List<String> names = trial.names("account", 3);
    DistributedLock all = trial.a().allOf(names);
    for (String taken : names) {
      LockHandle obstacle = trial.hold(trial.b().lock(taken));
      // A slow store may not have answered by so early a deadline.
      trial.expect(
          trial.answer(() -> all.tryAcquire(Duration.ofMillis(50))).isEmpty(),
          "allOf ignored a held name");
      obstacle.close();
      names.forEach(name -> trial.awaitVacant(name, "after allOf gave up"));
    }
    LockHandle held = trial.hold(all);
    trial.expectEqual(Set.copyOf(names), Set.copyOf(held.names()), "The names held");
    names.forEach(name -> trial.expectBusy(trial.b().lock(name), "allOf left a name free"));
    held.close();
    names.forEach(name -> trial.expectFree(trial.b().lock(name), "allOf's release kept a name"));
  }

  private static void noDeadlock(Trial trial) {
    String from = trial.name("from");
    String to = trial.name("to");
    var section = new CriticalSection(trial);
    trial.inParallel(
        4,
        worker -> {
          List<String> names = worker % 2 == 0 ? List.of(from, to) : List.of(to, from, to);
          for (int round = 0; round < 6; round++) {
            try (LockHandle held = trial.client(worker).allOf(names).acquire(trial.patience())) {
              section.visit(LockMode.EXCLUSIVE, held.fencingToken(to));
            }
          }
        });
    section.expectNoOverlap();
    section.expectRisingTokens();
  }

  private static void exactlyOne(Trial trial) throws Exception {
    List<String> segments = trial.names("segment", 3);
    DistributedLock any = trial.a().anyOf(segments);
    LockHandle first = trial.hold(any);
    trial.expectEqual(1, first.names().size(), "The number of names held by anyOf");
    List<String> others = segments.stream().filter(name -> !first.names().contains(name)).toList();
    List<LockHandle> obstacles = trial.holdAll(trial.b(), others);
    trial.expectBusy(trial.c().anyOf(segments), "anyOf was granted with every name held");

    CompletableFuture<LockHandle> waiter = trial.ask(trial.c().anyOf(segments));
    trial.awaitWaiters(others.get(1), 1);
    obstacles.get(1).close();
    trial.expectEqual(
        List.of(others.get(1)), trial.await(waiter, "the freed name").names(), "The name held");
    obstacles.get(0).close();
    trial.awaitVacant(others.get(0), "on a name that anyOf did not take");
  }

  private static void permits(Trial trial) throws Exception {
    int permits = 3;
    List<LockHandle> holds = new ArrayList<>();
    for (int i = 0; i < permits; i++) {
      // Two of these are one thread's on one client, and the second is no re-entry.
      holds.add(trial.client(i / 2).semaphore(trial.name(), permits).acquire(trial.patience()));
    }
    trial.expectBusy(trial.c().semaphore(trial.name(), permits), "A fourth of 3 permits was given");
    holds.forEach(LockHandle::close);

    var inside = new Semaphore(permits);
    trial.inParallel(
        6,
        worker -> {
          for (int round = 0; round < 4; round++) {
            LockHandle held = trial.hold(trial.client(worker).semaphore(trial.name(), permits));
            trial.expect(inside.tryAcquire(), "Four callers held 3 permits");
            trial.pause(Duration.ofMillis(5));
            inside.release();
            held.close();
          }
        });
  }
}
