/** Locks on PostgreSQL, MySQL and MariaDB, and two tools for the caller's own transaction. */
module dev.latchkey.jdbc {
  requires transitive dev.latchkey;
  requires transitive java.sql;
  requires com.zaxxer.hikari;
  requires org.postgresql.jdbc;

  exports dev.latchkey.jdbc;
  exports dev.latchkey.jdbc.internal.dialect to
      org.postgresql.jdbc;

  provides dev.latchkey.spi.LockProvider with
      dev.latchkey.jdbc.JdbcLockProvider;
}
