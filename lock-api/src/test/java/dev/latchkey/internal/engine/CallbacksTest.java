package dev.latchkey.internal.engine;

import static dev.latchkey.internal.engine.Rig.result;
import static java.time.Duration.ofMillis;
import static org.awaitility.Awaitility.await;

import dev.latchkey.internal.events.Callbacks;
import dev.latchkey.internal.time.AdjustableTime;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Renewal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** Slow user code, against everyone else's. */
class CallbacksTest {
  @Test
  void slowCallbacksThatDoEndStillMakeRoomForOthers() {
    var time = new AdjustableTime(() -> 0);
    var loop = Loop.start(time);
    var callbacks = new Callbacks(loop);
    var started = new Semaphore(0);
    var mayEnd = new Semaphore(0);
    var last = new CompletableFuture<Void>();
    for (int i = 0; i < 60; i++) {
      callbacks.execute(
          () -> {
            started.release();
            mayEnd.acquireUninterruptibly();
          });
    }
    callbacks.execute(() -> last.complete(null));
    try {
      started.acquireUninterruptibly(2);
      // One ends, and so one starts, in each period: the pool is never quite stuck.
      for (int period = 0; period < 40 && !last.isDone(); period++) {
        int before = started.availablePermits();
        mayEnd.release();
        await()
            .pollInterval(ofMillis(5))
            .until(() -> started.availablePermits() > before || last.isDone());
        time.advance(ofMillis(25));
      }
      result(last);
    } finally {
      mayEnd.release(60);
      callbacks.shutDown(0);
      loop.stop();
    }
  }

  @Test
  void aTermsOwnSlowCallbackDoesNotDelayItsInterrupt() {
    var listening = new CompletableFuture<Void>();
    var interrupted = new CompletableFuture<Void>();
    try (var rig = new Rig()) {
      rig.client.lead(
          "a",
          held -> {
            held.whenLost().thenRun(interrupted::join);
            listening.complete(null);
            try {
              new CountDownLatch(1).await();
            } catch (InterruptedException expected) {
              interrupted.complete(null);
            }
            return null;
          });
      var call = rig.awaitCall("acquire");
      rig.answer(call, rig.grant(1, 1));
      result(listening);
      call.request().wake();
      rig.answer(rig.expect("renew"), Renewal.gone());
      result(interrupted);
    }
  }
}
