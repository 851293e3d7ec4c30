package dev.latchkey.dynamodb;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.servers.DynaliteServer;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a table's name and a gateway of its own, on an emulator that all share. */
abstract class OnEmulator {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  /** It is killed when the JVM ends. */
  static final DynaliteServer SERVER =
      new DynaliteServer().withCreationTime(Duration.ofMillis(500)).start();

  static final Operator OPERATOR = new Operator(SERVER);
  private static final AtomicInteger TABLES = new AtomicInteger();

  final String table = "Locks_" + TABLES.incrementAndGet();
  final Gateway gateway = new Gateway(SERVER.endpoint());
  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

  static void assertRefused(ThrowingCallable call, String... phrases) {
    assertThatThrownBy(call)
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContainingAll(phrases)
        .matches(e -> Failures.find(e, StoreRefusedException.class).isPresent(), "is a refusal");
  }

  @AfterEach
  final void closeAll() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
    gateway.close();
  }

  final Locks.Builder builder(String moreOptions) {
    String url = "dynamodb://KEY:made-up-s3cret@%s?region=us-east-1&endpoint=%s%s";
    return Locks.builder()
        .url(url.formatted(table, gateway.endpoint(), moreOptions))
        .closeGrace(Duration.ZERO);
  }

  final LockClient connect(String moreOptions) {
    return closing(builder(moreOptions).build());
  }

  final <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }
}
