package dev.latchkey.internal.engine;

import dev.latchkey.LockInterruptedException;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.client.Settings;
import dev.latchkey.internal.hooks.CallTrace;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Failures;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Waits for an acquisition on the caller's thread, which re-enters its holds and owns the result.
 */
final class BlockingAcquire {
  private final Acquisitions acquisitions;
  private final LockSpec spec;
  private final Duration wait;
  private final boolean namesTheHolder;
  private CallTrace trace = CallTrace.NONE;

  BlockingAcquire(Acquisitions acquisitions, LockSpec spec, Duration wait, boolean namesTheHolder) {
    this.acquisitions = acquisitions;
    this.spec = spec;
    this.wait = wait;
    this.namesTheHolder = namesTheHolder;
  }

  Handle uninterruptibly() {
    Acquisition acquisition = prepare();
    CompletableFuture<Handle> outcome = start(acquisition);
    ParkedThread.await(acquisition, outcome, false);
    return own(outcome);
  }

  Handle interruptibly() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException(interruptedMessage());
    }
    Acquisition acquisition = prepare();
    CompletableFuture<Handle> outcome = start(acquisition);
    if (!ParkedThread.await(acquisition, outcome, true)) {
      acquisition.cancel();
      Handle grantedMeanwhile = Blocking.join(outcome.exceptionally(failure -> null));
      if (grantedMeanwhile != null) {
        grantedMeanwhile.discard();
      }
      InterruptedException interrupted = new InterruptedException(interruptedMessage());
      trace.notAcquired(interrupted);
      throw interrupted;
    }
    return own(outcome);
  }

  /** Like {@link #interruptibly}, with an unchecked error and the flag left set. */
  Handle keepingFlag() {
    try {
      return interruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LockInterruptedException(interruptedMessage());
    }
  }

  Acquisition prepare() {
    Map<String, Handle> outer = acquisitions.handles().byThread().reenteredBy(spec);
    LockSpec wanted =
        spec.needsAll() || outer.isEmpty()
            ? spec
            : spec.narrowedTo(outer.keySet().iterator().next());
    Settings settings = acquisitions.store().context().settings();
    Caller caller = Caller.blocking(settings, acquisitions.handles().byThread());
    return new Acquisition(acquisitions, wanted, wait, caller, outer, namesTheHolder);
  }

  private CompletableFuture<Handle> start(Acquisition acquisition) {
    if (!acquisition.isReentry()) {
      trace = acquisitions.events().trace(spec);
    }
    try {
      return acquisition.start();
    } catch (RuntimeException refused) {
      trace.notAcquired(refused);
      throw refused;
    }
  }

  private Handle own(CompletableFuture<Handle> outcome) {
    try {
      Handle handle = Blocking.join(outcome);
      acquisitions.handles().byThread().add(handle);
      handle.continueTrace(trace);
      return handle;
    } catch (CompletionException e) {
      // The error was made on the loop, whose stack tells the caller nothing.
      Throwable error = Failures.unwrap(e).fillInStackTrace();
      trace.notAcquired(error);
      throw (RuntimeException) error;
    }
  }

  private String interruptedMessage() {
    return "Interrupted while acquiring " + spec;
  }
}
