package dev.latchkey.tck.history;

import static java.util.Objects.requireNonNull;

import dev.latchkey.tck.Capability;
import dev.latchkey.tck.StoreFixture;
import dev.latchkey.tck.fault.ChildJvm;
import dev.latchkey.tck.fault.FaultProxy;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One seat in the run: a process, which is replaced when it is killed, and its own network. */
final class Worker implements AutoCloseable {
  private final String seat;
  private final Program program;
  private final Setup setup;
  private final Ledger ledger;
  private final SplittableRandom seeds;
  private final @Nullable FaultProxy proxy;
  private int lives;
  private @Nullable ChildJvm process;
  private AtomicBoolean condemned = new AtomicBoolean();

  /** What all the workers of a run have in common. */
  record Setup(StoreFixture fixture, String namespace, int extraThreads) {}

  /** What a seat's processes run. It speaks as {@link WorkerMain} does. */
  record Program(Class<?> main, List<String> jvmOptions) {
    static final Program USUAL = new Program(WorkerMain.class, WorkerMain.JVM_OPTIONS);
  }

  Worker(String seat, Program program, Setup setup, Ledger ledger, SplittableRandom seeds) {
    this.seat = seat;
    this.program = program;
    this.setup = setup;
    this.ledger = ledger;
    this.seeds = seeds;
    StoreFixture fixture = setup.fixture();
    proxy = fixture.whyNot(Capability.PROXY).isEmpty() ? FaultProxy.inFrontOf(fixture.url()) : null;
  }

  /** Returns the name of the present process: {@code B2} is the second in seat B. */
  String id() {
    return seat + lives;
  }

  ChildJvm process() {
    return requireNonNull(process);
  }

  FaultProxy network() {
    return requireNonNull(proxy);
  }

  /** Returns the last line of the process's standard error, which may say why it is stuck. */
  Optional<String> lastComplaint() {
    return process()
        .errorTail()
        .lines()
        .reduce((earlier, later) -> later)
        .map(line -> id() + ": " + line);
  }

  void start() {
    lives++;
    String id = id();
    var started = new CompletableFuture<ChildJvm>();
    ChildJvm child =
        ChildJvm.start(
            program.main(),
            program.jvmOptions(),
            line -> ledger.accept(id, line, started.join()::send));
    started.complete(child);
    var expected = new AtomicBoolean();
    child
        .whenEnded()
        .thenRun(
            () -> {
              if (!expected.get()) {
                ledger.fail(id + " ended by itself: " + child.errorTail());
              }
            });
    process = child;
    condemned = expected;
    child.send(proxy == null ? setup.fixture().url() : proxy.url());
    child.send(
        id
            + " "
            + setup.namespace()
            + " "
            + setup.fixture().lease()
            + " "
            + seeds.nextLong()
            + " "
            + setup.extraThreads());
  }

  /** Kills the process, and waits until the ledger has its last line. */
  void kill() {
    if (process != null) {
      condemned.set(true);
      process.close();
      process.whenEnded().toCompletableFuture().join();
    }
  }

  @Override
  public void close() {
    kill();
    if (proxy != null) {
      proxy.close();
    }
  }
}
