package dev.latchkey.tck.internal.checks;

import dev.latchkey.LockMode;
import dev.latchkey.tck.internal.run.Expectations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A critical section that notices an overlap and a token that fails to rise. */
final class CriticalSection {
  private static final Duration STAY = Duration.ofMillis(1);

  private final Expectations expectations;
  private int readers;
  private int writers;
  private long highestToken;
  private long highestWriteToken;
  private @Nullable String overlap;
  private @Nullable String staleToken;

  CriticalSection(Expectations expectations) {
    this.expectations = expectations;
  }

  /** Spends a moment inside, as the holder of a token. */
  void visit(LockMode mode, long token) {
    boolean writing = mode == LockMode.EXCLUSIVE;
    enter(writing, token);
    expectations.pause(STAY);
    leave(writing);
  }

  synchronized void expectNoOverlap() {
    expectations.expect(overlap == null, String.valueOf(overlap));
  }

  synchronized void expectRisingTokens() {
    expectations.expect(staleToken == null, String.valueOf(staleToken));
  }

  private synchronized void enter(boolean writing, long token) {
    if (writers > 0 || (writing && readers > 0)) {
      overlap = "A hold began beside " + writers + " exclusive and " + readers + " shared ones";
    }
    long floor = writing ? highestToken : highestWriteToken;
    if (token <= floor) {
      staleToken = "Token " + token + " followed token " + floor + " of a conflicting hold";
    }
    highestToken = Math.max(highestToken, token);
    if (writing) {
      highestWriteToken = token;
      writers++;
    } else {
      readers++;
    }
  }

  private synchronized void leave(boolean writing) {
    if (writing) {
      writers--;
    } else {
      readers--;
    }
  }
}
