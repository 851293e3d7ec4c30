package dev.latchkey.internal.engine;

import static java.time.Duration.ofMillis;

import dev.latchkey.LockHandle;
import dev.latchkey.internal.engine.ScriptedStore.Call;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Answers a rig's calls as one connection to a distant store would: in order, with 256 calls in
 * each round trip of 400 ms, and so 640 a second. Every acquire is granted.
 */
final class SlowLink {
  private static final Duration ROUND_TRIP = ofMillis(400);
  private static final int CALLS_IN_A_TRIP = 256;

  private final Rig rig;
  private final Map<String, Integer> counts = new HashMap<>();
  private int longestBacklog;
  private long token;

  SlowLink(Rig rig) {
    this.rig = rig;
  }

  /** Takes holds with no delay, so that their renewals all fall due together. */
  List<LockHandle> hold(int count) {
    var asked = ask("held", count);
    for (rig.advance(Duration.ZERO); !rig.store.calls.isEmpty(); rig.advance(Duration.ZERO)) {
      answer(rig.store.calls.remove(), rig.now());
    }
    return asked.stream().map(Rig::result).toList();
  }

  List<CompletableFuture<LockHandle>> ask(String stem, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> rig.client.lock(stem + i).acquireAsync(Rig.LONG))
        .toList();
  }

  void runFor(Duration time) {
    for (long trip = 0; trip < time.dividedBy(ROUND_TRIP); trip++) {
      longestBacklog = Math.max(longestBacklog, rig.store.calls.size());
      long sentAt = rig.now();
      List<Call> batch = rig.store.calls.stream().limit(CALLS_IN_A_TRIP).toList();
      batch.forEach(call -> rig.store.calls.remove());
      rig.advance(ROUND_TRIP);
      batch.forEach(call -> answer(call, sentAt));
      rig.advance(Duration.ZERO);
    }
  }

  /** Returns how many calls of a method have crossed the link. */
  int count(String method) {
    return counts.getOrDefault(method, 0);
  }

  /** Returns the most calls that the engine has had the link keep at one time. */
  int longestBacklog() {
    return longestBacklog;
  }

  private void answer(Call call, long sentAt) {
    long validUntil = sentAt + Rig.LEASE.toNanos();
    counts.merge(call.method(), 1, Integer::sum);
    call.answer()
        .complete(
            switch (call.method()) {
              case "acquire" -> Outcome.granted(++token, 1, validUntil);
              case "renew" -> Renewal.validUntil(validUntil);
              default -> Release.RELEASED;
            });
  }
}
