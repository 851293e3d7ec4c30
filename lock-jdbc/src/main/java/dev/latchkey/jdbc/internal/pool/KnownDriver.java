package dev.latchkey.jdbc.internal.pool;

import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * What Latchkey knows of the driver for a URL's scheme.
 *
 * @param artifact what to tell the user to add
 * @param inSeconds the driver's options that limit a wait for the network, in seconds
 * @param inMillis likewise, in milliseconds
 */
record KnownDriver(
    String artifact, String className, List<String> inSeconds, List<String> inMillis) {
  private static final List<String> NONE = List.of();
  private static final List<String> MYSQL_TIMEOUTS = List.of("connectTimeout", "socketTimeout");

  static KnownDriver of(String scheme) {
    return switch (scheme) {
      case "jdbc:postgresql" ->
          new KnownDriver(
              "org.postgresql:postgresql",
              "org.postgresql.Driver",
              List.of("connectTimeout", "socketTimeout", "cancelSignalTimeout"),
              NONE);
      case "jdbc:mysql" ->
          new KnownDriver(
              "com.mysql:mysql-connector-j", "com.mysql.cj.jdbc.Driver", NONE, MYSQL_TIMEOUTS);
      case "jdbc:mariadb" ->
          new KnownDriver(
              "org.mariadb.jdbc:mariadb-java-client",
              "org.mariadb.jdbc.Driver",
              NONE,
              MYSQL_TIMEOUTS);
      case "jdbc:h2" ->
          new KnownDriver("com.h2database:h2", "org.h2.Driver", NONE, List.of("NETWORK_TIMEOUT"));
      case "jdbc:hsqldb" ->
          new KnownDriver("org.hsqldb:hsqldb", "org.hsqldb.jdbc.JDBCDriver", NONE, NONE);
      case "jdbc:oracle" ->
          new KnownDriver(
              "com.oracle.database.jdbc:ojdbc17",
              "oracle.jdbc.OracleDriver",
              NONE,
              List.of("oracle.net.CONNECT_TIMEOUT", "oracle.jdbc.ReadTimeout"));
      case "jdbc:sqlserver" ->
          new KnownDriver(
              "com.microsoft.sqlserver:mssql-jdbc",
              "com.microsoft.sqlserver.jdbc.SQLServerDriver",
              List.of("loginTimeout"),
              List.of("socketTimeout"));
      case "jdbc:db2" ->
          new KnownDriver(
              "com.ibm.db2:jcc",
              "com.ibm.db2.jcc.DB2Driver",
              List.of("loginTimeout", "blockingReadConnectionTimeout"),
              NONE);
      default -> new KnownDriver("its driver", "", NONE, NONE);
    };
  }

  /**
   * Finds the driver that accepts a URL. DriverManager looks for drivers only once, so it knows
   * none in a class loader that came later, such as a web application's.
   */
  Optional<Driver> find(String address) {
    List<ClassLoader> loaders =
        Stream.of(
                KnownDriver.class.getClassLoader(), Thread.currentThread().getContextClassLoader())
            .filter(Objects::nonNull)
            .toList();
    return Stream.of(
            DriverManager.drivers(),
            loaders.stream().flatMap(this::byName),
            loaders.stream().flatMap(KnownDriver::byServiceFile))
        .flatMap(drivers -> drivers)
        .filter(driver -> accepts(driver, address))
        .findFirst();
  }

  // When an application is packed into one jar, one driver's service file may replace the others'.
  private Stream<Driver> byName(ClassLoader loader) {
    try {
      return Stream.of((Driver) loader.loadClass(className).getConstructor().newInstance());
    } catch (ReflectiveOperationException absent) {
      return Stream.empty();
    }
  }

  private static Stream<Driver> byServiceFile(ClassLoader loader) {
    List<Driver> drivers = new ArrayList<>();
    try {
      ServiceLoader.load(Driver.class, loader).forEach(drivers::add);
    } catch (ServiceConfigurationError ignored) {
      // As DriverManager does, make do with those that came before the broken one.
    }
    return drivers.stream();
  }

  private static boolean accepts(Driver driver, String address) {
    try {
      return driver.acceptsURL(address);
    } catch (SQLException quotesTheUrl) {
      return false;
    }
  }
}
