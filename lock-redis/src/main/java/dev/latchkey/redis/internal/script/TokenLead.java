package dev.latchkey.redis.internal.script;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.StoreContext;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How far a namespace's tokens are ahead of the server's clock, as a bridge can leave them. A
 * server that loses its counters starts again from its clock, so tokens survive that only with no
 * lead.
 */
public final class TokenLead {
  /** A Redlock node takes a proposed token this far ahead: PROPOSAL_TOLERANCE in tokens.lua. */
  private static final long ORDINARY_LEAD_MICROS = 50_000;

  private final StoreContext context;

  /** When the server's clock passes the tokens, by the client's clock. Unknown until a reading. */
  private volatile long endMicros = Long.MAX_VALUE;

  public TokenLead(StoreContext context) {
    this.context = context;
  }

  /** Takes a reading. The clock must not have been read before the counters. */
  public void note(long highestToken, long clockMicros) {
    endMicros = nowMicros() + highestToken - clockMicros - ORDINARY_LEAD_MICROS;
  }

  /** Returns those of a store's guarantees that hold at this moment. */
  public Set<Guarantee> limit(Set<Guarantee> guarantees) {
    return nowMicros() >= endMicros
        ? guarantees
        : guarantees.stream()
            .filter(guarantee -> guarantee != Guarantee.TOKENS_SURVIVE_DATA_LOSS)
            .collect(Collectors.toUnmodifiableSet());
  }

  private long nowMicros() {
    return context.nanoTime() / 1000;
  }
}
