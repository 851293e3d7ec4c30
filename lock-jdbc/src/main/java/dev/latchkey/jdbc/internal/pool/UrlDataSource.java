package dev.latchkey.jdbc.internal.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.jdbc.internal.dialect.MySqlDialect;
import dev.latchkey.jdbc.internal.dialect.PgjdbcInternals;
import dev.latchkey.spi.StoreUrl;
import java.io.PrintWriter;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Connects to a URL. Unlike HikariCP's own, it leaves the JVM-wide login timeout alone. It also
 * moves passwords out of the URL, which drivers quote in errors and logs.
 */
public final class UrlDataSource implements DataSource {
  private static final Map<String, String> DRIVERS =
      Map.of(
          "jdbc:postgresql", "org.postgresql:postgresql",
          "jdbc:mysql", "com.mysql:mysql-connector-j",
          "jdbc:mariadb", "org.mariadb.jdbc:mariadb-java-client");

  private final Properties properties = new Properties();
  private final boolean postgres;
  private final String address;
  private final Driver driver;

  public UrlDataSource(StoreUrl url, Duration timeout) {
    // The pool makes one connection at a time, so an attempt that hung would block all others.
    postgres = url.scheme().equals("jdbc:postgresql");
    String limit =
        Long.toString(postgres ? timeout.plusMillis(999).toSeconds() : timeout.toMillis());
    properties.setProperty("connectTimeout", limit);
    properties.setProperty("socketTimeout", limit);
    if (postgres) {
      properties.setProperty("cancelSignalTimeout", limit);
      properties.setProperty("ApplicationName", "latchkey");
    }
    address = withoutCredentials(url);
    // Given several hosts, the driver would take the first that answers, even a standby.
    if (postgres && address.matches("[^/]*//[^/?]*,.*")) {
      properties.setProperty("targetServerType", "primary");
    }
    url.user().ifPresent(user -> properties.setProperty("user", user));
    url.password().ifPresent(password -> properties.setProperty("password", password));
    try {
      driver = DriverManager.getDriver(address);
    } catch (SQLException e) {
      throw new IllegalArgumentException(
          "No JDBC driver accepts "
              + url
              + ". Check that it has the form "
              + url.scheme()
              + "://host:port/database, and that "
              + DRIVERS.get(url.scheme())
              + " is on the class path",
          e);
    }
    // A socketFactory in the URL overrides this one.
    if (postgres) {
      PgjdbcInternals.socketFactory(driver)
          .ifPresent(name -> properties.put("socketFactory", name));
    }
  }

  /**
   * Keeps PostgreSQL's driver from naming its statements, unless the URL says otherwise. A pooler
   * may send the next one to a server connection that lacks that name, or has another by it.
   */
  public void stopPreparingOnServer() {
    properties.setProperty("prepareThreshold", "0");
  }

  private String withoutCredentials(StoreUrl url) {
    String[] parts = url.driverUrl().split("\\?", 2);
    StringJoiner options = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String option : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
      String[] pair = option.split("=", 2);
      String name = pair[0].strip();
      String lowerCase = name.toLowerCase(Locale.ROOT);
      if (pair.length == 2 && (lowerCase.equals("user") || lowerCase.equals("password"))) {
        properties.setProperty(lowerCase, decode(url, pair[1]));
      } else if (pair.length == 2 && lowerCase.endsWith("password")) {
        properties.setProperty(name, decode(url, pair[1]));
      } else {
        options.add(option);
      }
    }
    return parts[0].stripTrailing().replaceFirst("(//[^/]*/[^/]+)/+$", "$1") + options;
  }

  /** Reads a value as the driver would have: MariaDB's decodes nothing. */
  private static String decode(StoreUrl url, String value) {
    try {
      return url.scheme().equals("jdbc:mariadb") ? value : URLDecoder.decode(value, UTF_8);
    } catch (IllegalArgumentException quotesTheInput) {
      throw new IllegalArgumentException(
          "A user or password in the URL has a % that starts no escape; write it as %25");
    }
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = driver.connect(address, (Properties) properties.clone());
    if (!postgres) {
      try {
        MySqlDialect.setTableWait(connection, 1);
      } catch (SQLException e) {
        connection.close();
        throw e;
      }
    }
    return connection;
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

  @Override
  public int getLoginTimeout() {
    return 0;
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
