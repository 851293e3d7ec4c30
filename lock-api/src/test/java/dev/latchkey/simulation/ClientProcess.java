package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.MILLISECOND;
import static java.time.Duration.ofNanos;

import dev.latchkey.Deadlock;
import dev.latchkey.DeadlockPolicy;
import dev.latchkey.LockEvent;
import dev.latchkey.LockListener;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.Settings;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.spi.Failures;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;

/** The process of one client: its own clock and loop, which can be paused or ended. */
final class ClientProcess implements Executor {
  /** Just inside the one part in a hundred that the stores allow for. */
  private static final int MOST_DRIFT_PER_MILLION = 9_000;

  final int number;
  final Context context;
  final List<Link> links = new ArrayList<>();

  private final World world;
  private final double clockRate;
  private final long startedAt;
  private final List<Runnable> heldUp = new ArrayList<>();
  private final List<Runnable> atEnd = new ArrayList<>();
  private long nextWake = Nanos.NEVER;
  private long resumedAt;
  private boolean isPaused;
  private boolean isAlive = true;

  ClientProcess(World world, int number) {
    Scenario scenario = world.scenario;
    this.world = world;
    this.number = number;
    this.startedAt = world.now();
    this.clockRate = 1 + world.dice.pick(-1, 0, 1) * MOST_DRIFT_PER_MILLION / 1e6;
    Settings settings =
        new Settings(
            "simulated",
            ofNanos(scenario.lease()),
            ofNanos(scenario.storeTimeout()),
            ofNanos(world.dice.anyScale(scenario.lease())),
            scenario.maxWaiters(),
            "",
            scenario.nests() ? List.of(deadlockListener()) : List.of(),
            null,
            scenario.nests() ? world.deadlocks.nextPolicy() : DeadlockPolicy.REPORT,
            ofNanos(scenario.retain(number)));
    HexFormat hex = HexFormat.of();
    String id = hex.toHexDigits((short) number) + hex.toHexDigits(scenario.seed());
    this.context = new Context(settings, Loop.driven(this::clock), id);
  }

  /** Returns the time by this process's own clock. */
  long clock() {
    return (long) ((world.now() - startedAt) * clockRate);
  }

  /** Returns when the last pause ended, by this process's clock. */
  long resumedAt() {
    return resumedAt;
  }

  boolean isAlive() {
    return isAlive;
  }

  /** Runs user code a moment from now, as a pool of threads would. */
  @Override
  public void execute(Runnable callback) {
    after(world.dice.anyScale(MILLISECOND), callback);
  }

  void after(long delay, Runnable action) {
    world.timeline.after(delay, () -> run(action));
  }

  /**
   * Runs an action and all that follows from it: now, after the pause, or never if it has ended.
   */
  void run(Runnable action) {
    if (isPaused) {
      heldUp.add(action);
    } else if (isAlive) {
      action.run();
      runLoop();
    }
  }

  /** Adds a dependent to a stage. What it throws fails the run, and is not lost in a future. */
  <T> void when(CompletionStage<T> stage, BiConsumer<T, Throwable> dependent) {
    stage.whenComplete(
        (value, failure) -> {
          try {
            dependent.accept(value, failure == null ? null : Failures.unwrap(failure));
          } catch (RuntimeException | AssertionError e) {
            world.failBy(e);
          }
        });
  }

  void pause(long length) {
    if (!isPaused) {
      isPaused = true;
      world.timeline.after(length, this::resume);
    }
  }

  void atEnd(Runnable action) {
    atEnd.add(action);
  }

  void end() {
    if (isAlive) {
      isAlive = false;
      atEnd.forEach(Runnable::run);
    }
  }

  // The threads of a process wake in any order. Run from within one task, their actions all reach
  // the loop's queue before the first has had any effect, as they do when the loop is busy.
  private void resume() {
    isPaused = false;
    resumedAt = clock();
    List<Runnable> actions = List.copyOf(heldUp);
    heldUp.clear();
    if (world.dice.oneIn(2)) {
      run(() -> {});
    }
    run(() -> context.loop().execute(() -> actions.forEach(Runnable::run)));
  }

  private LockListener deadlockListener() {
    return new LockListener() {
      @Override
      public void onDeadlock(LockEvent event, Deadlock deadlock) {
        world.deadlocks.checkReported(ClientProcess.this, deadlock);
      }
    };
  }

  private void runLoop() {
    long due = context.loop().runDue();
    if (due < nextWake) {
      nextWake = due;
      world.timeline.at(startedAt + (long) (due / clockRate) + 2, () -> wake(due));
    }
  }

  private void wake(long due) {
    if (due == nextWake) {
      nextWake = Nanos.NEVER;
      run(() -> {});
    }
  }
}
