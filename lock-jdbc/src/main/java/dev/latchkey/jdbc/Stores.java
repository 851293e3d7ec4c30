package dev.latchkey.jdbc;

import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionSource;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.jdbc.internal.portable.SqlRecordStore;
import dev.latchkey.jdbc.internal.store.JdbcLockStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.spi.record.RecordStore;
import java.time.Duration;
import java.util.function.Supplier;

/** Opens the kind of store that suits a database. */
final class Stores {
  private Stores() {}

  /** Opens a store. If that fails, it closes the source. */
  static LockStore open(StoreContext context, ConnectionSource source) {
    Duration timeout = context.storeTimeout();
    var workers = new ConnectionWorkers(source.pool(), ConnectionSource.CONNECTIONS, timeout);
    var spare = new ConnectionWorkers(source.spare(), 1, timeout);
    Runnable close =
        () -> {
          workers.close();
          spare.close();
          source.close().run();
        };
    // Timers start only after the wait, so that a store that is ready too late leaves none.
    Sql.Work<Supplier<LockStore>> prepare =
        connection -> {
          if (Dialect.existsFor(connection)) {
            return new JdbcLockStore(context, source, workers, spare, close, connection)::start;
          }
          spare.close();
          RecordStore records =
              new SqlRecordStore(source, workers, close, context.isAdminOnly(), connection);
          return () -> RecordLocks.of(records, context);
        };
    try {
      return workers.await(source.name(), context.connectTimeout(), prepare).get();
    } catch (RuntimeException e) {
      close.run();
      throw e;
    }
  }
}
