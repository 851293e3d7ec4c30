package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.awaitWaiters;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.isBusy;
import static dev.latchkey.redis.Fixtures.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.DistributedLock;
import dev.latchkey.LatchkeyException;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.servers.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a change of master must look like, for Sentinel and Cluster. */
final class Failover {
  private static final String NAME = "kept";
  static final String KEY = "latchkey:" + NAME;

  private Failover() {}

  static void expectHoldToOutlast(String url, Runnable failover, Supplier<RedisServer> master) {
    try (LockClient holder = connect(url + "&lease=2m");
        LockClient rival = connect(url + "&lease=2m")) {
      LockHandle held = holder.lock(NAME).acquire(LONG);
      var waiter = rival.lock(NAME).acquireAsync(Duration.ofMinutes(5));
      awaitWaiters(holder, NAME, 1);

      failover.run();

      expectToReach(master.get(), holder, rival);
      assertThat(holder.admin().inspect(NAME).holders()).hasSize(1);
      assertThat(waiter).isNotDone();
      held.close();
      try (LockHandle next = result(waiter)) {
        assertThat(next.fencingToken()).isGreaterThan(held.fencingToken());
      }
    }
  }

  /**
   * Loops on names of {@link #KEY}'s slot throughout a failover. The replica is promoted while most
   * of them are held, and the old master then confirms their releases.
   */
  static void expectNoNameStranded(String url, Runnable failover) {
    List<String> names = IntStream.range(0, 16).mapToObj(i -> "{" + KEY + "}" + i).toList();
    try (LockClient locks = connect(url + "?lease=10m")) {
      var over = new AtomicBoolean();
      var loops = names.stream().map(name -> loop(locks.lock(name), over)).toList();
      try {
        failover.run();
      } finally {
        over.set(true);
      }
      loops.forEach(Fixtures::result);

      try (LockClient other = connect(url)) {
        await()
            .atMost(Duration.ofSeconds(10))
            .ignoreException(LockUnavailableException.class)
            .untilAsserted(() -> assertThat(names).noneMatch(name -> isBusy(other, name)));
      }
    }
  }

  /** Returns a name in {@link #KEY}'s slot that looks taken on this master and on no former one. */
  static String mark(RedisServer master) {
    String marker = "{" + KEY + "}" + UUID.randomUUID();
    master.command("SET", "latchkey:" + marker, "here");
    return marker;
  }

  static boolean sees(LockClient client, String marker) {
    return !client.admin().inspect(marker).holders().isEmpty();
  }

  static void expectToReach(RedisServer master, LockClient... clients) {
    String marker = mark(master);
    await()
        .atMost(LONG)
        .ignoreException(LockUnavailableException.class)
        .until(() -> Stream.of(clients).allMatch(client -> sees(client, marker)));
  }

  /** Lasts for long enough that each client asks each server. */
  static void expectToStayWith(RedisServer master, LockClient... clients) {
    String marker = mark(master);
    long end = System.nanoTime() + Duration.ofMillis(3500).toNanos();
    await()
        .atMost(LONG)
        .until(
            () -> {
              assertThat(clients).allMatch(client -> sees(client, marker));
              return System.nanoTime() > end;
            });
  }

  private static CompletableFuture<Void> loop(DistributedLock lock, AtomicBoolean over) {
    Runnable turns =
        () -> {
          while (!over.get()) {
            try {
              lock.call(
                  Duration.ofMillis(200),
                  held -> {
                    LockSupport.parkNanos(5_000_000);
                    return held;
                  });
            } catch (LatchkeyException expected) {
              // A failover may cost a turn.
            }
          }
        };
    return CompletableFuture.runAsync(turns, task -> new Thread(task).start());
  }
}
