/** Locks on SQL databases, and two tools for the caller's own transaction. */
module dev.latchkey.jdbc {
  requires transitive dev.latchkey;
  requires transitive java.sql;
  requires com.zaxxer.hikari;
  requires org.postgresql.jdbc;

  exports dev.latchkey.jdbc;
  exports dev.latchkey.jdbc.internal.dialect to
      org.postgresql.jdbc;

  uses java.sql.Driver;

  provides dev.latchkey.spi.LockProvider with
      dev.latchkey.jdbc.JdbcLockProvider;
}
