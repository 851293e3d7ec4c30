package dev.latchkey.cli.internal.run;

import dev.latchkey.LockHandle;
import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.Signal;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes this process's signals on to a job. Until the job has started, they end the wait for it.
 */
final class SignalRelay {
  private static final Set<Signal> RELAYED =
      EnumSet.of(Signal.HUP, Signal.INT, Signal.TERM, Signal.USR1);

  private final CompletableFuture<Integer> beforeStart = new CompletableFuture<>();
  private @Nullable Job job;

  static SignalRelay install() {
    var relay = new SignalRelay();
    RELAYED.forEach(signal -> signal.handle(number -> relay.receive(signal, number)));
    // The JVM needs this one itself, unless the launcher has given it another.
    if (System.getenv("_JAVA_SR_SIGNUM") != null) {
      Signal.USR2.handle(number -> relay.receive(Signal.USR2, number));
    }
    return relay;
  }

  /** Returns what an acquire gives, or withdraws it when a signal arrives. */
  LockHandle await(CompletableFuture<LockHandle> acquire) {
    beforeStart.thenAccept(number -> acquire.completeExceptionally(endedBy(number)));
    return acquire.join();
  }

  /** Starts the job, unless a signal has arrived. No signal falls between the two. */
  synchronized Job start(Supplier<Job> starter) {
    if (beforeStart.isDone()) {
      throw endedBy(beforeStart.join());
    }
    job = starter.get();
    return job;
  }

  private synchronized void receive(Signal signal, int number) {
    if (job == null) {
      beforeStart.complete(number);
    } else {
      job.signal(signal);
    }
  }

  private static CommandFailure endedBy(int number) {
    return new CommandFailure(
        ExitCode.SIGNALLED + number, "Ended by signal " + number + " before the command started");
  }
}
