package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.ConnectTest.assertRefused;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.servers.MySqlServer;
import dev.latchkey.servers.PgBouncer;
import dev.latchkey.servers.PostgresServer;
import dev.latchkey.tck.fault.FaultProxy;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers, poolers and containers as people set them up. */
class DeploymentsTest {
  @TempDir Path folder;

  @Test
  void aListOfMySqlHostsLeadsToTheOneThatTakesWrites() {
    try (MySqlServer old = new MySqlServer().withPassword(Product.MYSQL_PASSWORD).start()) {
      String hosts = old.address() + "," + Product.sharedMySql().address();
      Locks.Builder viaMariaDb = Workloads.builder().url(old.url().replace(old.address(), hosts));
      Locks.Builder viaMySql =
          Workloads.builder().url(old.mysqlUrl().replace(old.address(), hosts));
      try (LockClient first = viaMariaDb.build();
          LockClient second = viaMySql.build()) {
        assertLocks(first);
        assertLocks(second);

        // InnoDB starts read-only only after a clean stop.
        new Database(Product.MARIADB, old.url()).execute("SHUTDOWN");
        eventually(() -> !old.isRunning());
        old.withArguments("--innodb-read-only").start();

        assertLocks(first);
        assertLocks(second);
      }
      try (LockClient later = viaMariaDb.build()) {
        assertLocks(later);
      }

      old.kill();
      old.withArguments("--skip-innodb-read-only", "--version=10.2.44-MariaDB").start();
      assertThatThrownBy(() -> Locks.connect(old.url()))
          .hasMessageContaining("needs MariaDB 10.3 or later, but this is 10.2.44");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORACLE", "EMPTY_STRING_IS_NULL", "ANSI", "NO_BACKSLASH_ESCAPES"})
  void anySqlModeWorksAndIsLeftAlone(String mode) throws SQLException {
    Database database = Product.MARIADB.empty();
    String set = "SET SESSION sql_mode = '" + mode + "'";
    try (HikariDataSource pool = database.pool(1, config -> config.setConnectionInitSql(set));
        LockClient locks = Locks.builder().store(JdbcSettings.of(pool)).namespace("").build();
        LockClient usual = Locks.builder().url(database.url()).namespace("").build();
        LockHandle held = locks.lock("a").acquire(PATIENCE)) {
      assertThat(usual.lock("a").tryAcquire(Duration.ZERO)).isEmpty();
      assertThat(locks.admin().inspect("a").holders()).hasSize(1);
      assertThat(locks.admin().list("")).hasSize(1);
      assertThat(locks.tryClaim("once", PATIENCE)).isTrue();

      FenceGuard guard = FenceGuard.on(pool);
      TransactionLocks transactionLocks = TransactionLocks.on(pool);
      try (Connection connection = pool.getConnection()) {
        assertThat(Sql.<String>one(connection, "SELECT @@sql_mode", row -> row.getString(1)))
            .contains(mode);
        connection.setAutoCommit(false);
        guard.check(connection, "a", held.fencingToken());
        transactionLocks.acquire(connection, "a", Duration.ZERO);
      }
    }
  }

  // This JVM has used DriverManager, as Tomcat has before it loads an application.
  @Test
  void theDriversMayBeInAChildClassLoader() throws Exception {
    List<String> urls =
        List.of(
            Product.POSTGRESQL.shared().url(),
            Product.MARIADB.shared().url(),
            "jdbc:h2:mem:child",
            Engine.DERBY.bare().url());
    assertThat(DriverManager.drivers()).isNotEmpty();
    List<URL> jars = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      jars.add(Path.of(entry).toUri().toURL());
    }
    var loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    @SuppressWarnings("unchecked")
    var application =
        (Function<String, String>)
            loader.loadClass(Application.class.getName()).getConstructor().newInstance();

    assertThat(urls.stream().map(application))
        .satisfiesExactly(
            postgres -> assertThat(postgres).isEqualTo("locked"),
            mariaDb -> assertThat(mariaDb).isEqualTo("locked"),
            h2 -> assertThat(h2).isEqualTo("locked"),
            derby -> assertThat(derby).contains("latchkey_clock"));
  }

  @Test
  void aBridgeJoinsTwoSchemasOfOneDatabase() {
    Database database = Product.POSTGRESQL.empty();
    database.execute("CREATE SCHEMA a");
    database.execute("CREATE SCHEMA b");
    String a = database.url() + "&currentSchema=a";
    String b = database.url() + "&currentSchema=b";

    try (LockClient bridge = Locks.builder().url(b).bridgeFrom(a).build();
        LockClient older = Locks.connect(a);
        LockClient newer = Locks.connect(b);
        LockHandle held = bridge.lock("a").acquire(PATIENCE)) {
      assertThat(older.lock("a").tryAcquire(Duration.ZERO)).isEmpty();
      assertThat(newer.lock("a").tryAcquire(Duration.ZERO)).isEmpty();
    }
  }

  @Test
  void aPoolerThatIgnoresCurrentSchemaIsRefused() {
    try (PgBouncer bouncer =
        new PgBouncer(Product.sharedPostgres())
            .withSetting("ignore_startup_parameters", "extra_float_digits,search_path")
            .start()) {
      assertThatThrownBy(() -> Locks.connect(bouncer.url() + "&currentSchema=locks"))
          .hasMessageContaining("ignores currentSchema");
    }
  }

  @Test
  void holdsSurviveANewPasswordOnPostgres() throws IOException {
    try (PostgresServer server = new PostgresServer().withPassword("owner").start()) {
      Database owner = new Database(Product.POSTGRESQL, server.url());
      owner.execute("CREATE USER app SUPERUSER PASSWORD 'first'");

      assertHoldSurvives(
          server.url().replace("user=latchkey&password=owner", "user=app"),
          () -> owner.execute("ALTER USER app PASSWORD 'second'"));
    }
  }

  @Test
  void holdsSurviveANewPasswordOnMariaDb() throws IOException {
    Database owner = Product.MARIADB.shared();
    String user = Database.unique();
    owner.execute("CREATE USER " + user + " IDENTIFIED BY 'first'");
    owner.execute("GRANT ALL ON * TO " + user);

    assertHoldSurvives(
        owner.url().replaceFirst("user=latchkey&password=[^&]*", "user=" + user),
        () -> owner.execute("ALTER USER " + user + " IDENTIFIED BY 'second'"));
  }

  @ParameterizedTest
  @EnumSource
  void wrongSettingsFailEvenALazyClientAtOnce(Product product) {
    String url = product.shared().url() + "&connect=lazy";

    assertRefused(Locks.builder().url(url.replace("/latchkey?", "/absent?")), "absent");
    assertRefused(Locks.builder().url(url).credentials("nobody", "s3cret"), "Wrong credentials");
  }

  private void assertHoldSurvives(String url, Runnable changePassword) throws IOException {
    Duration lease = Duration.ofSeconds(3);
    Path file = Files.writeString(folder.resolve("password"), "first");
    try (FaultProxy proxy = FaultProxy.inFrontOf(url + "&passwordFile=" + file);
        LockClient locks = Workloads.builder().url(proxy.url()).lease(lease).build();
        LockHandle held = locks.lock("a").acquire(PATIENCE)) {
      changePassword.run();
      Files.writeString(file, "second");
      proxy.cut();
      proxy.heal();
      long start = System.nanoTime();

      eventually(() -> System.nanoTime() - start > lease.toNanos());
      assertThat(held.isHeld()).isTrue();
    }
  }

  private static void assertLocks(LockClient locks) {
    try (LockHandle held = locks.lock("a").acquire(PATIENCE)) {
      assertThat(held.isHeld()).isTrue();
    }
  }

  /** Takes a lock at a URL, and says how that went. */
  public static final class Application implements Function<String, String> {
    @Override
    public String apply(String url) {
      Thread thread = Thread.currentThread();
      ClassLoader usual = thread.getContextClassLoader();
      thread.setContextClassLoader(getClass().getClassLoader());
      try (LockClient locks = Workloads.builder().url(url).build();
          LockHandle held = locks.lock("a").acquire(PATIENCE)) {
        return "locked";
      } catch (RuntimeException e) {
        return e.toString();
      } finally {
        thread.setContextClassLoader(usual);
      }
    }
  }
}
