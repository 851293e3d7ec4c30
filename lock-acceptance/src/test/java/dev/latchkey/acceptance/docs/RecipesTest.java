package dev.latchkey.acceptance.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.Leadership;
import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.StaleTokenException;
import dev.latchkey.servers.PostgresServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the blocks of docs/using/recipes.md as two instances of a service, with locks and data on
 * PostgreSQL.
 */
@Timeout(120)
class RecipesTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private static PostgresServer postgres;
  private static HikariDataSource data;
  private static List<LockClient> clients;
  private static List<CodeBlock> page;
  private static SnippetCompiler compiler;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    postgres = new PostgresServer().start();
    data = new HikariDataSource();
    data.setJdbcUrl(postgres.url());
    clients =
        Stream.generate(
                () -> Locks.builder().url(postgres.url()).lease(Duration.ofSeconds(6)).build())
            .limit(2)
            .toList();
    page = CodeBlock.of(CodeBlock.REPOSITORY.resolve("docs/using/recipes.md"));
    compiler = new SnippetCompiler(folder);
    for (CodeBlock block : page) {
      if (block.language().equals("sql")) {
        execute(block.code());
      }
    }
  }

  @AfterAll
  static void stop() throws Exception {
    clients.forEach(LockClient::close);
    data.close();
    compiler.close();
    postgres.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"When no lock is better", "Deduct stock"})
  void deductingSellsExactlyTheStock(String heading) throws Exception {
    execute("INSERT INTO stock VALUES ('" + heading + "', 31)");
    List<Object> sales = race(heading, (recipe, caller) -> recipe.call("deduct", heading, 2));

    assertThat(sales).filteredOn(Boolean.TRUE::equals).hasSize(15);
    assertThat(number("SELECT quantity FROM stock WHERE sku = '" + heading + "'")).isEqualTo(1);
  }

  @Test
  void aHolderThatIsOvertakenBetweenReadAndWriteDeductsNothing() throws Exception {
    execute("INSERT INTO stock VALUES ('overtaken', 5)");
    // The trigger stands for a later holder, which stamps the row right after this one has.
    execute(
        """
        CREATE FUNCTION overtake() RETURNS trigger LANGUAGE plpgsql AS
          'BEGIN NEW.fence = NEW.fence + 1; RETURN NEW; END';
        CREATE TRIGGER overtake BEFORE UPDATE ON stock FOR EACH ROW
          WHEN (NEW.sku = 'overtaken') EXECUTE FUNCTION overtake()
        """);
    Recipe recipe = instances("Deduct stock").get(0);

    assertThatThrownBy(() -> recipe.call("deduct", "overtaken", 1))
        .isInstanceOf(StaleTokenException.class);
    assertThat(number("SELECT quantity FROM stock WHERE sku = 'overtaken'")).isEqualTo(5);
  }

  @Test
  void transfersInBothDirectionsNeitherDeadlockNorOverdraw() throws Exception {
    execute("INSERT INTO account VALUES ('a', 100), ('b', 0)");
    List<Object> moved =
        race(
            "Transfer between two accounts",
            (recipe, caller) ->
                caller % 4 < 3
                    ? (boolean) recipe.call("transfer", "a", "b", 30L) ? 30L : 0L
                    : (boolean) recipe.call("transfer", "b", "a", 7L) ? -7L : 0L);

    long net = moved.stream().mapToLong(Long.class::cast).sum();
    assertThat(net).isBetween(1L, 100L);
    assertThat(number("SELECT balance FROM account WHERE id = 'a'")).isEqualTo(100 - net);
    assertThat(number("SELECT balance FROM account WHERE id = 'b'")).isEqualTo(net);
  }

  @Test
  void aScheduledJobRunsOnceForEachDay() throws Exception {
    Queue<LocalDate> runs = new ConcurrentLinkedQueue<>();
    List<LocalDate> days = List.of(LocalDate.of(2030, 1, 1), LocalDate.of(2030, 1, 2));
    race(
        "Run a scheduled job once",
        (recipe, caller) -> {
          LocalDate day = days.get(caller / 2 % 2);
          return recipe.call("runOnce", day, (Runnable) () -> runs.add(day));
        });
    assertThat(runs).containsExactlyInAnyOrderElementsOf(days);
  }

  @Test
  void oneLeaderWorksAndTheOtherTakesOverWithALargerToken() throws Exception {
    List<Leadership> campaigns = new ArrayList<>();
    List<AtomicLong> tokens = List.of(new AtomicLong(), new AtomicLong());
    for (Recipe recipe : instances("Elect a leader")) {
      campaigns.add(
          (Leadership) recipe.call("startRelay", (LongConsumer) tokens.get(campaigns.size())::set));
      await().atMost(PATIENCE).until(() -> tokens.get(0).get() > 0);
    }
    await()
        .atMost(PATIENCE)
        .until(() -> clients.get(0).admin().inspect("outbox-relay").waiterCount() == 1);
    assertThat(tokens.get(1)).hasValue(0);

    campaigns.get(0).close();
    await().atMost(PATIENCE).until(() -> tokens.get(1).get() > tokens.get(0).get());
    campaigns.get(1).close();
  }

  @Test
  void aHotItemSellsOutAcrossUnevenSegments() throws Exception {
    execute("INSERT INTO stock SELECT 'hot#' || n, n FROM generate_series(0, 7) n");
    List<Object> sales = race("Split a hot key", (recipe, caller) -> recipe.call("sellOne", "hot"));

    assertThat(sales).filteredOn(Boolean.TRUE::equals).hasSize(28);
    assertThat(number("SELECT sum(abs(quantity)) FROM stock WHERE sku LIKE 'hot#%'")).isZero();
  }

  @Test
  void theTestForLossPasses() throws Exception {
    Recipe recipe = instances("Test for loss").get(0);
    assertThatCode(() -> recipe.call("stopsWhenTheLockIsLost")).doesNotThrowAnyException();
  }

  private interface Caller {
    Object use(Recipe recipe, int number) throws Exception;
  }

  /** Returns the results of 40 callers at once, spread over the instances. */
  private static List<Object> race(String heading, Caller caller) throws Exception {
    List<Recipe> instances = instances(heading);
    List<Callable<Object>> calls =
        IntStream.range(0, 40)
            .<Callable<Object>>mapToObj(n -> () -> caller.use(instances.get(n % 2), n))
            .toList();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Object> results = new ArrayList<>();
      for (Future<Object> result : threads.invokeAll(calls)) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }

  private static List<Recipe> instances(String heading) throws Exception {
    List<CodeBlock> blocks =
        page.stream().filter(block -> block.isJava() && block.heading().equals(heading)).toList();
    assertThat(blocks).as(heading).hasSize(1);
    Class<? extends SnippetScope> compiled = compiler.compile(blocks.get(0));
    return List.of(
        new Recipe(compiled, clients.get(0), data), new Recipe(compiled, clients.get(1), data));
  }

  private static void execute(String sql) throws SQLException {
    try (Connection connection = data.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static long number(String query) throws SQLException {
    try (Connection connection = data.getConnection();
        ResultSet row = connection.createStatement().executeQuery(query)) {
      assertThat(row.next()).isTrue();
      return row.getLong(1);
    }
  }
}
