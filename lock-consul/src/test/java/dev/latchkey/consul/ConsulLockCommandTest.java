package dev.latchkey.consul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Participant;
import dev.latchkey.tck.fault.FaultProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Beside the real {@code consul lock}. */
class ConsulLockCommandTest extends OnOneServer {
  @TempDir Path folder;

  @Test
  void waitsForTheCommand() throws IOException {
    LockClient client = connect();
    CompletableFuture<String> command = holdByCommand();

    assertThat(isFree(client.lock("a"))).isFalse();
    assertThat(isFree(client.readWriteLock("a").readLock())).isFalse();
    CompletableFuture<LockHandle> waiter = client.fairLock("a").acquireAsync(PATIENCE);
    eventually().until(() -> client.admin().inspect("a").waiterCount() == 1);
    assertThat(client.admin().inspect("a").holders())
        .singleElement()
        .matches(Participant::isForeign);
    assertThat(waiter).isNotDone();

    Files.delete(folder.resolve("running"));
    LockHandle held = join(waiter);
    join(command);
    assertThat(commandGetsIn()).isFalse();
    held.close();
  }

  @Test
  void theCommandWaitsThroughAHandOff() {
    LockClient client = connect();
    LockHandle first = hold(client.lock("a"));
    CompletableFuture<LockHandle> next = connect().lock("a").acquireAsync(PATIENCE);
    eventually().until(() -> client.admin().inspect("a").waiterCount() == 1);
    assertThat(commandGetsIn()).isFalse();

    first.close();
    LockHandle second = join(next);
    assertThat(commandGetsIn()).isFalse();

    second.close();
    assertThat(commandGetsIn()).isTrue();
  }

  @Test
  void theCommandWaitsForTheLastReaderWhicheverLeavesFirst() {
    LockClient early = connect();
    LockClient late = connect();
    LockHandle first = hold(early.readWriteLock("a").readLock());
    LockHandle second = hold(connect().readWriteLock("a").readLock());
    LockHandle third = hold(late.readWriteLock("a").readLock());

    first.close();
    third.close();
    early.close();
    late.close();
    assertThat(OPERATOR.sessionOf(key("a/.lock")))
        .isEqualTo(OPERATOR.sessionOf(keyOfHolder(connect(), "a")));
    assertThat(commandGetsIn()).isFalse();

    second.close();
    eventually().until(() -> OPERATOR.keys(key("a/")).isEmpty());
    assertThat(commandGetsIn()).isTrue();
  }

  @Test
  void aReaderTakesTheGateOverFromOneThatDied() {
    LockClient client = connect(SERVER.url(), SHORT_LEASE);
    LockHandle held = hold(client.readWriteLock("a").readLock());
    String own = keyOfHolder(client, "a");
    try (FaultProxy proxy = FaultProxy.inFrontOf(SERVER.url())) {
      hold(connect(proxy.url(), SHORT_LEASE).readWriteLock("a").readLock());
      proxy.cut();

      eventually().until(() -> client.admin().inspect("a").holders().size() == 1);
    }

    assertThat(OPERATOR.sessionOf(key("a/.lock"))).isEqualTo(OPERATOR.sessionOf(own));
    assertThat(commandGetsIn()).isFalse();
    held.ensureHeld();
  }

  @Test
  void revokesTheCommand() {
    LockClient client = connect();
    CompletableFuture<String> command = holdByCommand();

    String id = client.admin().inspect("a").holders().get(0).id();
    assertThat(client.admin().revoke("a", id)).isTrue();

    assertThat(isFree(client.lock("a"))).isTrue();
    eventually().until(command::isDone);
  }

  @Test
  void neverOverlapsWithTheCommand() {
    Path inside = folder.resolve("inside");
    String script = "mkdir '%1$s' && sleep 0.1 && rmdir '%1$s'".formatted(inside);
    CompletableFuture<?> commands =
        inBackground(
            () -> {
              for (int i = 0; i < 4; i++) {
                SERVER.command("lock", "-child-exit-code", key("a"), script);
              }
              return "";
            });
    DistributedLock lock = connect().fairLock("a");

    eventually()
        .atMost(PATIENCE.multipliedBy(2))
        .until(
            () -> {
              lock.call(PATIENCE, held -> Files.deleteIfExists(Files.createDirectory(inside)));
              return commands.isDone();
            });
    join(commands);
  }

  @Test
  void refusesASemaphoreOfTheCommand() {
    OPERATOR.put(key("a/.lock"), "?flags=16210313421097356768", "{\"Limit\":3,\"Holders\":{}}");

    assertThatThrownBy(() -> connect().lock("a").acquire(PATIENCE))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("semaphore");
    assertThat(OPERATOR.value(key("a/.lock"))).contains("Limit");
  }

  /** The command holds the lock until its file is deleted, or for a minute. */
  private CompletableFuture<String> holdByCommand() {
    Path running = folder.resolve("running");
    String script =
        "touch '%1$s'; for i in $(seq 600); do [ -e '%1$s' ] || exit 0; sleep 0.1; done"
            .formatted(running);
    CompletableFuture<String> command =
        inBackground(() -> SERVER.command("lock", key("a"), script));
    eventually().until(() -> Files.exists(running));
    return command;
  }

  private boolean commandGetsIn() {
    try {
      return SERVER.command("lock", "-timeout=500ms", key("a"), "echo inside").contains("inside");
    } catch (IllegalStateException e) {
      assertThat(e).hasMessageContaining("timeout during lock acquisition");
      return false;
    }
  }

  private static CompletableFuture<String> inBackground(Supplier<String> command) {
    return CompletableFuture.supplyAsync(command, task -> new Thread(task).start());
  }
}
