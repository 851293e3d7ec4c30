package dev.latchkey.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.StoreRefusedException;
import java.util.concurrent.CompletionStage;

/**
 * A number that a namespace adds to its fencing tokens. It is stored in decimal, and only rises. An
 * entry's first token is the revision that created it, times {@value Outcome#MAX_SPAN}, plus this.
 *
 * <p>The offset is read at the grant, not on joining, so a holder that raises it also raises the
 * tokens of those who already wait.
 *
 * @param value the offset
 * @param version what {@link SessionDriver#replaceOffset} compares
 * @param changedAt the revision of its last write, or 0 if it has never been written
 */
public record TokenOffset(long value, long version, long changedAt) {
  /** The offset of a namespace that has never raised it. */
  public static final TokenOffset ABSENT = new TokenOffset(0, 0, 0);

  /** Parses a stored value. */
  public static TokenOffset parse(byte[] value, long version, long changedAt) {
    try {
      return new TokenOffset(Long.parseLong(new String(value, UTF_8)), version, changedAt);
    } catch (NumberFormatException e) {
      throw new StoreRefusedException("The namespace's token offset is not a number", e);
    }
  }

  static long firstToken(long revision, long offset) {
    return lastToken(revision, offset) - (Outcome.MAX_SPAN - 1);
  }

  static long lastToken(long revision, long offset) {
    try {
      return Math.addExact(Math.multiplyExact(revision + 1, Outcome.MAX_SPAN) - 1, offset);
    } catch (ArithmeticException e) {
      throw new StoreRefusedException("The namespace has run out of fencing tokens", e);
    }
  }

  /** Puts the tokens of every entry created after {@code revision} above {@code floor}. */
  static CompletionStage<Void> raise(SessionDriver session, long floor, long revision) {
    return session
        .readOffset()
        .thenCompose(
            offset -> {
              if (lastToken(revision, offset.value) >= floor) {
                return completedFuture(null);
              }
              byte[] enough = Long.toString(floor - lastToken(revision, 0)).getBytes(UTF_8);
              return session
                  .replaceOffset(offset, enough)
                  .thenCompose(
                      done -> done ? completedFuture(null) : raise(session, floor, revision));
            });
  }
}
