package dev.latchkey.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.cli.internal.common.Store;
import dev.latchkey.internal.config.Source;
import dev.latchkey.servers.AzuriteServer;
import dev.latchkey.servers.ConsulServer;
import dev.latchkey.servers.DynaliteServer;
import dev.latchkey.servers.EmbeddedZooKeeper;
import dev.latchkey.servers.EtcdServer;
import dev.latchkey.servers.MongoServer;
import dev.latchkey.servers.MySqlServer;
import dev.latchkey.servers.PostgresServer;
import dev.latchkey.servers.SingleServer;
import dev.latchkey.spi.LockStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.zookeeper.Version;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Each driver works from inside the jar, and each store tells its version. The other tests show
 * that for Redis, and the demo runs the jar on ZooKeeper.
 */
@Execution(ExecutionMode.CONCURRENT)
class StoresIT {
  private static final String PASSWORD = "made-up-s3cret";

  @TempDir Path folder;

  @Test
  void zooKeeper() {
    try (var server = EmbeddedZooKeeper.start()) {
      assertThat(versionAt(server.url()))
          .contains("ZooKeeper " + Version.getVersion().split("-")[0]);
    }
  }

  @Test
  void etcd() throws IOException {
    runsAndIs("etcd", new EtcdServer().withPassword(PASSWORD));
  }

  @Test
  void postgreSql() throws IOException {
    runsAndIs("PostgreSQL", new PostgresServer().withPassword(PASSWORD));
  }

  @Test
  void mariaDbUnderTheUrlOfMySql() throws IOException {
    try (var server = new MySqlServer().start()) {
      runsOn(server.mysqlUrl());
      assertThat(versionAt(server.mysqlUrl())).get().asString().endsWith(" " + server.version());
    }
  }

  @Test
  @DisabledIfSystemProperty(named = "without.consul", matches = "true")
  void consul() throws IOException {
    runsAndIs("Consul agent", new ConsulServer());
  }

  @Test
  @DisabledIfSystemProperty(named = "without.mongodb", matches = "true")
  void mongoDb() throws IOException {
    runsAndIs("MongoDB", new MongoServer());
  }

  @Test
  @DisabledIfSystemProperty(named = "without.dynamodb", matches = "true")
  void dynamoDb() throws IOException {
    try (var server = new DynaliteServer().start()) {
      runsOn(server.url());
    }
  }

  @Test
  @DisabledIfSystemProperty(named = "without.azure-blob", matches = "true")
  void azureBlobStorage() throws IOException {
    try (var server = new AzuriteServer().start()) {
      runsOn(server.url());
    }
  }

  private void runsAndIs(String product, SingleServer<?> server) throws IOException {
    try (server) {
      server.start();
      runsOn(server.url());
      assertThat(versionAt(server.url())).contains(product + " " + server.version());
    }
  }

  private void runsOn(String url) throws IOException {
    try (Cli run =
        Cli.start(folder, url, "run", "job", "--once-per=1h", "--", "printenv", "LATCHKEY_TOKEN")) {
      assertThat(run.outputAtExit(0)).matches("\\d+\n");
    }
  }

  private static Optional<String> versionAt(String url) {
    var opener = Source.of(Store.forBundledDrivers(url)).opener();
    var store = new AtomicReference<LockStore>();
    try (LockClient client =
        Locks.builder()
            .store(context -> store.updateAndGet(none -> opener.open(context)))
            .build()) {
      return store.get().serverVersion().toCompletableFuture().join();
    }
  }
}
