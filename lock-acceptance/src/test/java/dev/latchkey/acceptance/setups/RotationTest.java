package dev.latchkey.acceptance.setups;

import static dev.latchkey.acceptance.setups.Store.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.servers.EtcdServer;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.ZooKeeperServer;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * A password changes in a way that makes the client log in anew. The other providers test this
 * themselves.
 */
@Execution(ExecutionMode.CONCURRENT)
class RotationTest {
  private static final String NEXT = "the-next-one";

  @TempDir private Path folder;

  @Test
  void onRedis() throws Exception {
    try (var server =
        new RedisServer().withUser("locks", Store.PASSWORD).withAppendOnly().start()) {
      server.command("ACL", "SETUSER", "app", "on", ">" + Store.PASSWORD, "~*", "&*", "+@all");
      assertAHoldSurvives(
          "redis://app@" + server.address() + "/2",
          () -> {
            server.command("ACL", "SETUSER", "app", "resetpass", ">" + NEXT);
            return server.command("CLIENT", "KILL", "USER", "app");
          });
    }
  }

  @Test
  void onEtcd() throws Exception {
    try (var server = new EtcdServer().withPassword(Store.PASSWORD).start();
        Client root =
            Client.builder()
                .endpoints(server.endpoint())
                .user(bytes("root"))
                .password(bytes(Store.PASSWORD))
                .build()) {
      assertAHoldSurvives(
          "etcd://root@" + server.address(),
          () -> root.getAuthClient().userChangePassword(bytes("root"), bytes(NEXT)).get());
    }
  }

  @Test
  void onZooKeeper() throws Exception {
    String users =
        "Server { org.apache.zookeeper.server.auth.DigestLoginModule required user_app=\"%s\"; };";
    Path jaas = Files.writeString(folder.resolve("jaas.conf"), users.formatted(Store.PASSWORD));
    try (var server =
        new ZooKeeperServer()
            .withPassword("unused")
            .withArguments("-Djava.security.auth.login.config=" + jaas)
            .start()) {
      assertAHoldSurvives(
          "zookeeper://app@" + server.address(),
          () -> {
            server.kill();
            Files.writeString(jaas, users.formatted(NEXT));
            return server.start();
          });
    }
  }

  private void assertAHoldSurvives(String url, Callable<?> rotation) throws Exception {
    Path file = Files.writeString(folder.resolve("password"), Store.PASSWORD);
    try (LockClient locks = Locks.connect(url + "?lease=1m&passwordFile=" + file);
        LockHandle held = locks.lock("a").acquire(PATIENCE)) {
      Files.writeString(file, NEXT);
      rotation.call();

      locks.lock("b").acquire(PATIENCE).close();
      assertThat(locks.admin().inspect("a").holders()).hasSize(1);
      assertThat(held.isHeld()).isTrue();
    }
  }

  private static ByteSequence bytes(String text) {
    return ByteSequence.from(text, StandardCharsets.UTF_8);
  }
}
