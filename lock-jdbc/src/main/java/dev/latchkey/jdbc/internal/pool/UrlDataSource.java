package dev.latchkey.jdbc.internal.pool;

import dev.latchkey.jdbc.internal.dialect.MySqlDialect;
import dev.latchkey.jdbc.internal.dialect.PgjdbcInternals;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.StoreUrl;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Connects to a URL. Unlike HikariCP's own, it leaves the JVM-wide login timeout alone. */
public final class UrlDataSource implements DataSource {
  private final Properties properties = new Properties();
  private final Duration timeout;
  private final DriverUrl target;
  private final boolean isMySql;
  private final Optional<HostList> hosts;
  private final Driver driver;

  /** Has the latest credentials that could be read. */
  private volatile StoreUrl url;

  /** Finds the driver, but does not connect. */
  public UrlDataSource(StoreUrl url, Duration timeout) {
    KnownDriver known = KnownDriver.of(url.scheme());
    this.url = url;
    this.timeout = timeout;
    this.target = DriverUrl.of(url);
    this.isMySql = Set.of("jdbc:mysql", "jdbc:mariadb").contains(url.scheme());
    boolean isPostgres = url.scheme().equals("jdbc:postgresql");
    this.hosts =
        HostList.of(target.address())
            .filter(list -> isMySql || (isPostgres && !target.sets("targetServerType")));
    this.driver = known.find(target.address()).orElseThrow(() -> noDriver(url, known));

    properties.putAll(target.credentials());
    // The pool makes one connection at a time, so an attempt that hung would block all others.
    known.inSeconds().forEach(name -> setDefault(name, timeout.plusMillis(999).toSeconds()));
    known.inMillis().forEach(name -> setDefault(name, timeout.toMillis()));
    if (isPostgres) {
      setDefault("ApplicationName", "latchkey");
      PgjdbcInternals.socketFactory(driver).ifPresent(name -> setDefault("socketFactory", name));
    }
  }

  /**
   * Keeps PostgreSQL's driver from naming its statements, unless the URL says otherwise. A pooler
   * may send the next one to a server connection that lacks that name, or has another by it.
   */
  public void stopPreparingOnServer() {
    setDefault("prepareThreshold", 0);
  }

  @Override
  public Connection getConnection() throws SQLException {
    Properties login = login();
    return hosts.isPresent()
        ? hosts.get().connect((address, several) -> connect(address, login, several))
        : connect(target.address(), login, false);
  }

  @SuppressWarnings("try") // A resource, so that a failure to close hides no other failure.
  private Connection connect(String address, Properties login, boolean isOneOfSeveral)
      throws SQLException {
    Properties options = (Properties) login.clone();
    if (!isMySql) {
      if (isOneOfSeveral) {
        options.setProperty("targetServerType", "primary");
        // After a timeout the driver would try the same host again, without TLS.
        options.putIfAbsent("loginTimeout", Long.toString(timeout.plusMillis(999).toSeconds()));
      }
      return driver.connect(address, options);
    }
    Connection connection = driver.connect(address, options);
    try {
      if (isOneOfSeveral && !MySqlDialect.isWritable(connection)) {
        throw SqlErrors.replica();
      }
      MySqlDialect.setTableWait(connection, 1);
      return connection;
    } catch (SQLException e) {
      try (connection) {
        throw e;
      }
    }
  }

  private Properties login() throws SQLException {
    try {
      Blocking.get(
          url.withFreshCredentials().thenAccept(fresh -> url = fresh), timeout.dividedBy(4));
    } catch (ExecutionException | TimeoutException ignored) {
      // The last credentials may well still work, and a late answer serves the next login.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLException("Interrupted while reading the credentials", e);
    }
    StoreUrl latest = url;
    Properties login = (Properties) properties.clone();
    latest.user().ifPresent(user -> login.setProperty("user", user));
    latest.password().ifPresent(password -> login.setProperty("password", password));
    return login;
  }

  private void setDefault(String option, Object value) {
    if (!target.sets(option)) {
      properties.setProperty(option, value.toString());
    }
  }

  private static IllegalArgumentException noDriver(StoreUrl url, KnownDriver known) {
    return new IllegalArgumentException(
        "No JDBC driver accepts %s. Check that %s is on the class path, and that the URL has the form that it expects, such as jdbc:postgresql://host:port/database"
            .formatted(url, known.artifact()));
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    throw new SQLFeatureNotSupportedException("The credentials come from the URL");
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public void setLogWriter(PrintWriter writer) {}

  /**
   * As it closes, HikariCP waits this long for a login under way, and then leaks its connection.
   */
  @Override
  public int getLoginTimeout() {
    return 1;
  }

  @Override
  public void setLoginTimeout(int seconds) {}

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return driver.getParentLogger();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLException("This data source wraps nothing");
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }
}
