package dev.latchkey.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.servers.EtcdServer;
import dev.latchkey.servers.MySqlServer;
import dev.latchkey.servers.PostgresServer;
import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.TestServer;
import dev.latchkey.servers.ZooKeeperServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(ExecutionMode.CONCURRENT)
class DemoIT {
  private static final String ALL =
      "embedded,Redis,Sentinel,Cluster,Redlock,ZooKeeper,etcd,PostgreSQL,MariaDB,MySQL";

  /** A demo takes five JVMs, so only two run unless this is {@code all}, or a list of stores. */
  private static final String CHOSEN = System.getProperty("demo.stores", "embedded");

  @TempDir Path folder;

  static Stream<String> stores() {
    return Stream.of((CHOSEN.equals("all") ? ALL : CHOSEN).split(","));
  }

  @ParameterizedTest
  @MethodSource("stores")
  void passesOn(String store) throws Exception {
    switch (store) {
      case "embedded" -> passes("");
      case "Redis" -> passes(new RedisServer().withPassword("hunter2"));
      case "Sentinel" -> passes(new RedisSentinelDeployment());
      case "Cluster" -> passes(new RedisClusterDeployment());
      case "Redlock" -> passesOnRedlock();
      case "ZooKeeper" -> passes(new ZooKeeperServer());
      case "etcd" -> passes(new EtcdServer());
      case "PostgreSQL" -> passes(new PostgresServer());
      case "MariaDB" -> passes(new MySqlServer());
      case "MySQL" -> {
        try (var server = new MySqlServer().start()) {
          passes(server.mysqlUrl());
        }
      }
      default -> throw new IllegalArgumentException("Unknown store " + store);
    }
  }

  @Test
  void failsOnAStoreThatDropsItsLocks() throws Exception {
    try (var redis = new RedisServer().withPassword("hunter2").start();
        Cli demo = Cli.start(folder, redis.url(), "demo")) {
      await()
          .atMost(Cli.PATIENCE)
          .pollInterval(Duration.ofMillis(5))
          .until(
              () -> {
                redis.command("FLUSHALL");
                return !demo.process().isAlive();
              });
      assertThat(demo.exitCode()).as(demo.err()).isIn(ExitCode.FAILED, ExitCode.LOST);
      assertThat(demo.out()).contains("With the lock").doesNotContain("Passed", "hunter2");
    }
  }

  private void passesOnRedlock() throws IOException {
    try (var a = new RedisServer().start();
        var b = new RedisServer().start();
        var c = new RedisServer().start()) {
      passes(
          "redlock://"
              + Stream.of(a, b, c)
                  .map(node -> "127.0.0.1:" + node.port())
                  .collect(Collectors.joining(",")));
    }
  }

  private void passes(TestServer server) throws IOException {
    try (server) {
      server.start();
      passes(server.url());
    }
  }

  private void passes(String url) throws IOException {
    try (Cli demo = Cli.start(folder, url, "demo")) {
      assertThat(demo.outputAtExit(0))
          .containsPattern(
              "(?s)Without the lock.*Oversold +[1-9].*With the lock.*Sold +30 of 30\\s+Oversold +0\n")
          .contains("isHeld() is false", "The write is refused", "Passed")
          .doesNotContain("hunter2");
    }
  }
}
