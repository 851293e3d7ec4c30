package dev.latchkey.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.jdbc.FenceGuard;
import dev.latchkey.servers.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** The commands that show deadlocks, queues, claims and fences. */
class OperatorIT extends OnRedis {
  @Test
  void readingCreatesNoKey() throws Exception {
    assertThat(latchkey("deadlocks").outputAtExit(0)).isEqualTo("No deadlock.\n");
    assertThat(latchkey("list").outputAtExit(0)).startsWith("No lock");
    assertThat(redis.command("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void deadlocksAndTopShowACycleAndEveryWaitingThread() throws Exception {
    CyclicBarrier bothHold = new CyclicBarrier(2);
    ExecutorService threads = Executors.newCachedThreadPool();
    try (LockClient other = Locks.builder().url(url).closeGrace(Duration.ZERO).build()) {
      threads.submit(() -> takeBoth(locks, "a", bothHold, "b"));
      threads.submit(() -> takeBoth(other, "b", bothHold, "a"));
      Cli.eventually("a deadlock", () -> !locks.admin().deadlocks().isEmpty());
      IntStream.range(0, 20).forEach(i -> other.lock("a").acquireAsync(Cli.PATIENCE));
      Cli.eventually("the count", () -> inspect("a").waitingCalls() == 21);

      assertThat(latchkey("deadlocks").outputAtExit(1))
          .contains("holds 'a'", "waits for 'b'", "latchkey revoke");
      JsonObject top = json(latchkey("top", "--json")).getAsJsonObject();
      assertThat(top.getAsJsonArray("deadlocks")).hasSize(1);
      assertThat(top.getAsJsonArray("longestQueues").get(0).toString())
          .startsWith("{\"name\":\"a\"")
          .endsWith("\"waitingCalls\":21}");
      assertThat(latchkey("top").outputAtExit(0))
          .contains("calls waiting: 22", "deadlocks: 1", "Longest holds");
      assertThat(latchkey("inspect", "a").outputAtExit(0))
          .contains("Calls waiting in all: 21", "waits for: 'b'");
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void aClaimIsShownAndCleared() throws Exception {
    String id = locks.claimIfFree("report", Duration.ofHours(1)).orElseThrow().id();
    assertThat(latchkey("inspect", "report").outputAtExit(0))
        .contains("claimed by", "the test", " until ", id)
        .doesNotContain("free");
    assertThat(latchkey("claims").outputAtExit(0)).hasLineCount(2).contains(id, "report");
    assertThat(
            json(latchkey("claims", "--json"))
                .getAsJsonArray()
                .get(0)
                .getAsJsonObject()
                .get("periodMillis")
                .getAsLong())
        .isEqualTo(3_600_000);

    assertThat(latchkey("clear-claim", "report", "--id", id).outputAtExit(0)).startsWith("Cleared");
    assertThat(locks.tryClaim("report", Duration.ofHours(1))).isTrue();
    assertThat(latchkey("clear-claim", "report", "--id", id).errorAtExit(1))
        .contains("nothing was cleared");
  }

  @Test
  void anUnusedDatabaseStaysEmptyAndLaterShowsItsFence() throws Exception {
    try (PostgresServer database = new PostgresServer().start();
        Connection connection = DriverManager.getConnection(database.url())) {
      Cli list = latchkey("list", "--url", database.url());
      assertThat(list.errorAtExit(0)).contains("no client seems to have used this store");
      assertThat(list.out()).isEqualTo("No lock is in use.\n");
      assertThat(connection.getMetaData().getTables(null, null, "latchkey%", null).next())
          .isFalse();

      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setUrl(database.url());
      FenceGuard guard = FenceGuard.on(source);
      connection.setAutoCommit(false);
      guard.check(connection, "sku:1", 42);
      connection.commit();
      assertThat(latchkey("fence", "sku:1", "--url", database.url()).outputAtExit(0))
          .contains("the token 42");
    }
  }

  private static boolean takeBoth(
      LockClient client, String first, CyclicBarrier bothHold, String second) throws Exception {
    client.lock(first).lockInterruptibly();
    bothHold.await();
    return client.lock(second).tryLock(Cli.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  private static JsonElement json(Cli command) throws IOException {
    return JsonParser.parseString(command.outputAtExit(0));
  }
}
