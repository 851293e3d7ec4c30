package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

/** H2 shows a new table to other sessions before it adds the primary key. */
public class H2CreationTest {
  private static final Executor NEW_THREAD = task -> new Thread(task).start();
  private static final CountDownLatch PAUSED = new CountDownLatch(1);
  private static final CountDownLatch RESUMED = new CountDownLatch(1);

  /** H2 calls this as it prepares a generated column, between those two steps. */
  public static boolean pause() throws InterruptedException {
    if (PAUSED.getCount() > 0) {
      PAUSED.countDown();
      RESUMED.await();
    }
    return true;
  }

  @Test
  void aClientWaitsForATableThatIsBeingCreated() {
    Database database = Engine.H2.empty();
    database.execute("CREATE ALIAS pause DETERMINISTIC FOR '" + getClass().getName() + ".pause'");
    String create =
        "CREATE TABLE latchkey_record (record_key VARCHAR(128), record_version VARCHAR(36),"
            + " record_text VARCHAR(9000), paused BOOLEAN AS (pause()), PRIMARY KEY (record_key))";
    String creators =
        "SELECT COUNT(*) FROM information_schema.sessions WHERE executing_statement LIKE 'CREATE%'";

    var creation = CompletableFuture.runAsync(() -> database.execute(create), NEW_THREAD);
    CompletableFuture<LockClient> client;
    try {
      eventually(() -> PAUSED.getCount() == 0);
      assertThat(database.number("SELECT COUNT(*) FROM latchkey_record")).isZero();
      client = CompletableFuture.supplyAsync(() -> Locks.connect(database.url()), NEW_THREAD);
      eventually(() -> client.isDone() || database.number(creators) == 2);
    } finally {
      RESUMED.countDown();
    }

    creation.join();
    try (LockClient locks = client.join()) {
      locks.lock("a").acquire(PATIENCE).close();
    }
  }

  @Test
  void aTableOnTheSearchPathIsNotHiddenByANewOne() {
    Database database = Engine.H2.empty();
    database.execute("CREATE SCHEMA common");
    database.execute(
        "CREATE TABLE common.latchkey_record (record_key VARCHAR(128) PRIMARY KEY,"
            + " record_version VARCHAR(36), record_text VARCHAR(9000))");

    Locks.connect(database.url() + ";SCHEMA_SEARCH_PATH=PUBLIC,COMMON").close();

    assertThat(
            database.number(
                "SELECT COUNT(*) FROM information_schema.tables WHERE table_name = 'LATCHKEY_RECORD'"))
        .isOne();
  }
}
