package dev.latchkey.spring.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;

/**
 * A small pool with the settings of the application's.
 *
 * <p>Sharing that pool can stop the application. Under open-in-view a request keeps its connection
 * while it waits for a lock. Ten such requests empty Boot's default pool, and then no lock can be
 * granted, renewed or released.
 */
final class PoolCopy extends HikariDataSource {
  /** The most that the SQL store uses at once. */
  private static final int CONNECTIONS = 6;

  private final HikariDataSource original;

  private PoolCopy(HikariDataSource original) {
    this.original = original;
    original.copyStateTo(this);
    setPoolName("latchkey");
    setMaximumPoolSize(CONNECTIONS);
    setMinimumIdle(0);
    setReadOnly(false);
    // The connection that listens for releases is out for as long as anybody waits.
    setLeakDetectionThreshold(0);
  }

  /** Returns a copy, which has yet to connect, if the data source is or wraps HikariCP's. */
  static Optional<PoolCopy> of(DataSource source) {
    try {
      return source.isWrapperFor(HikariDataSource.class)
          ? Optional.of(new PoolCopy(source.unwrap(HikariDataSource.class)))
          : Optional.empty();
    } catch (SQLException cannotUnwrap) {
      return Optional.empty();
    }
  }

  // A password that the application rotates reaches this pool's new connections too.
  @Override
  public Credentials getCredentials() {
    return original.getCredentials();
  }

  @Override
  public String getUsername() {
    return original.getUsername();
  }

  @Override
  public String getPassword() {
    return original.getPassword();
  }
}
