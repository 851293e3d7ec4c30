package dev.latchkey.mongodb;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;

/** Closes what a test has opened. */
abstract class WithClients {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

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
  }

  final LockClient connect(String url) {
    return connect(Locks.builder().url(url));
  }

  final LockClient connect(Locks.Builder builder) {
    return closing(builder.closeGrace(Duration.ZERO).build());
  }

  final <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }
}
