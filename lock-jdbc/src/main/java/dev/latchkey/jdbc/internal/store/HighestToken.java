package dev.latchkey.jdbc.internal.store;

import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.spi.StoreContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Knows whether the namespace's tokens are ahead of the database's clock, as they are after a
 * bridge has raised them or the clock has gone back. A database that then lost its data would start
 * again from its clock, below them.
 */
final class HighestToken {
  /** Each grant sets 64 tokens aside, so a full batch on one bucket leads by 8 ms for a moment. */
  private static final long USUAL_LEAD_MICROS = TimeUnit.MILLISECONDS.toMicros(100);

  private final StoreContext context;
  private final String query;
  private final AtomicLong highest = new AtomicLong();

  /** The database's clock less this client's, when last measured. */
  private volatile long offsetMicros;

  private record Reading(long highestToken, long clockMicros) {}

  HighestToken(StoreContext context, Dialect dialect) {
    this.context = context;
    this.query =
        dialect.withShortWait(
            "SELECT coalesce(max(last_token), 0), %s FROM latchkey_bucket WHERE namespace = %s"
                .formatted(dialect.clock(), dialect.maybeEmpty()));
  }

  /** Reads the clock and the counters. Returns a number no smaller than any token yet granted. */
  long measure(Connection connection) throws SQLException {
    long sentMicros = nowMicros();
    Reading reading =
        Sql.one(
            connection,
            query,
            row -> new Reading(row.getLong(1), row.getLong(2)),
            context.namespace());
    offsetMicros = reading.clockMicros() - sentMicros;
    saw(reading.highestToken());
    // Once the buckets are lost, only the clock is above the tokens that they gave out.
    return Math.max(reading.highestToken(), reading.clockMicros());
  }

  /** Notes a token or a floor between measurements. */
  void saw(long token) {
    highest.accumulateAndGet(token, Math::max);
  }

  boolean isAheadOfClock() {
    return highest.get() > nowMicros() + offsetMicros + USUAL_LEAD_MICROS;
  }

  private long nowMicros() {
    return TimeUnit.NANOSECONDS.toMicros(context.nanoTime());
  }
}
