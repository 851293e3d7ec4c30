package dev.latchkey.acceptance.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.acceptance.docs.CodeBlock;
import dev.latchkey.servers.EtcdServer;
import dev.latchkey.servers.MySqlServer;
import dev.latchkey.servers.PostgresServer;
import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.TestServer;
import dev.latchkey.servers.ZooKeeperServer;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * A fleet in the middle of an upgrade: clients of 1.0.0 and of the working tree share each store.
 */
class ReleasedVersionTest {
  /** A revoked hold is reported at its next renewal, a third of this away. */
  private static final String LEASE = "lease=4s";

  @TempDir private static Path folder;
  @AutoClose private static ReleasedBuild released;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** A skip before all tests would be reported without its reason. */
  @BeforeEach
  void buildOnce() throws IOException, InterruptedException {
    if (released == null) {
      released = ReleasedBuild.in(folder);
    }
  }

  @AfterEach
  void closeInReverse() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  /** Maven does not report a skipped factory, so this test is also where a skip shows. */
  @Test
  void theTwoVersionsShareNoClasses() {
    try (LockClient old = released.connect("memory:shared");
        LockClient current = Locks.connect("memory:shared");
        LockClient alsoCurrent = Locks.connect("memory:shared");
        LockHandle held = current.lock("a").acquire(Pairing.PATIENCE)) {
      assertThat(Pairing.isBusy(alsoCurrent.lock("a"))).isTrue();
      assertThat(Pairing.isBusy(old.lock("a"))).isFalse();
    }
  }

  /**
   * The provider is that of the released guide, and neither is compiled against today's classes.
   */
  @Test
  void aProgramAndAProviderThatWereBuiltOnItRunUnchanged(@TempDir Path outside) throws Exception {
    for (CodeBlock block : CodeBlock.of(folder.resolve("guide.md"))) {
      String file = block.heading().replace("`", "");
      if (block.language().endsWith(" file") && file.startsWith("src/main/")) {
        Path target = outside.resolve(file.replaceFirst("src/main/\\w+/", ""));
        Files.createDirectories(target.getParent());
        Files.writeString(target, block.code());
      }
    }
    try (var program = getClass().getResourceAsStream("Program.java.txt")) {
      Files.copy(program, outside.resolve("Program.java"));
    }
    ReleasedBuild.compile(outside, outside, folder.resolve("classes").toString());

    PostgresServer server = start(new PostgresServer());
    try (Connection database = DriverManager.getConnection(server.url());
        var loader =
            new URLClassLoader(new URL[] {outside.toUri().toURL()}, getClass().getClassLoader())) {
      database
          .createStatement()
          .execute(Files.readString(outside.resolve("com/example/tiny/schema.sql")));
      Method run = loader.loadClass("Program").getMethod("run", String.class);
      for (String url :
          List.of("tiny://latchkey@" + server.address() + "/latchkey", server.url())) {
        assertThat(run.invoke(null, url))
            .isEqualTo("busy, 1 holder, tokens rise, claimed once, revoked, 3 acquired");
      }
    }
  }

  @TestFactory
  Stream<DynamicNode> redis() {
    return releasedFirst(start(new RedisServer()).url());
  }

  @TestFactory
  Stream<DynamicNode> sentinel() {
    return releasedFirst(start(new RedisSentinelDeployment()).url());
  }

  @TestFactory
  Stream<DynamicNode> cluster() {
    return releasedFirst(start(new RedisClusterDeployment()).url());
  }

  @TestFactory
  Stream<DynamicNode> redlock() {
    return releasedFirst(startRedlock());
  }

  @TestFactory
  Stream<DynamicNode> redlockFoundedByTheWorkingTree() {
    return currentFirst(startRedlock());
  }

  @TestFactory
  Stream<DynamicNode> zooKeeper() {
    return releasedFirst(start(new ZooKeeperServer()).url());
  }

  @TestFactory
  Stream<DynamicNode> etcd() {
    return releasedFirst(start(new EtcdServer()).url());
  }

  @TestFactory
  Stream<DynamicNode> postgresWithTheReleasedSchema() {
    return releasedFirst(start(new PostgresServer()).url());
  }

  @TestFactory
  Stream<DynamicNode> postgresWithTheWorkingTreesSchema() {
    return currentFirst(start(new PostgresServer()).url());
  }

  @TestFactory
  Stream<DynamicNode> mariaDbWithTheReleasedSchema() {
    return releasedFirst(start(new MySqlServer()).url());
  }

  @TestFactory
  Stream<DynamicNode> mariaDbWithTheWorkingTreesSchema() {
    return currentFirst(start(new MySqlServer()).url());
  }

  private Stream<DynamicNode> releasedFirst(String url) {
    return checks(url, "1.0.0", released::connect, "the working tree", Locks::connect);
  }

  private Stream<DynamicNode> currentFirst(String url) {
    return checks(url, "the working tree", Locks::connect, "1.0.0", released::connect);
  }

  /** The first version sets the store up, and holds a lock while the second connects. */
  private Stream<DynamicNode> checks(
      String storeUrl,
      String firstName,
      Function<String, LockClient> firstVersion,
      String secondName,
      Function<String, LockClient> secondVersion) {
    String url = storeUrl + (storeUrl.contains("?") ? "&" : "?") + LEASE;
    LockClient first = closeLater(firstVersion.apply(url));
    LockHandle early = first.lock("early").acquireAsync(Pairing.PATIENCE).join();
    LockClient second = closeLater(secondVersion.apply(url));
    var firstHolds = new Pairing(first, second);
    var secondHolds = new Pairing(second, first);
    return Stream.of(
        dynamicContainer(firstName + " holds", firstHolds.checks()),
        dynamicContainer(secondName + " holds", secondHolds.checks()),
        Pairing.check(
            "each inspects and revokes the other's hold",
            name ->
                List.of(
                        firstHolds.inspectAndRevoke(name + 1),
                        secondHolds.inspectAndRevoke(name + 2))
                    .forEach(Pairing::result)),
        dynamicTest(
            "a hold outlasts the arrival of " + secondName,
            () -> {
              try (early) {
                assertThat(Pairing.isBusy(second.lock("early"))).isTrue();
                assertThat(early.isHeld()).isTrue();
              }
            }));
  }

  private String startRedlock() {
    return Stream.generate(() -> start(new RedisServer()).address())
        .limit(3)
        .collect(Collectors.joining(",", "redlock://", ""));
  }

  private <S extends TestServer> S start(S server) {
    closeLater(server).start();
    return server;
  }

  private <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }
}
