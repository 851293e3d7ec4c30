package dev.latchkey.spi;

import dev.latchkey.Credentials;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Credentials that may change. The supplier is the user's and may block, so it runs on a thread of
 * its own, and callers that come meanwhile share its answer. Thread-safe.
 */
final class CredentialSource {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  /** A supplier that hangs must not keep a client from logging in before its holds run out. */
  private static final long PATIENCE_MILLIS = 1000;

  private final Supplier<Credentials> supplier;
  private Credentials latest;
  private @Nullable CompletableFuture<Credentials> reading;
  private boolean failing;

  /** Asks the supplier on this thread, and throws what it throws. */
  CredentialSource(Supplier<Credentials> supplier) {
    this.supplier = supplier;
    this.latest = ask(supplier);
  }

  synchronized Credentials latest() {
    return latest;
  }

  /**
   * Asks the supplier again. If it fails or is slow, gives its last answer, which may well still
   * work.
   */
  synchronized CompletionStage<Credentials> refresh() {
    CompletableFuture<Credentials> answer = reading;
    if (answer == null) {
      CompletableFuture<Credentials> started = new CompletableFuture<>();
      Thread thread = new Thread(() -> started.complete(read()), "latchkey-credentials");
      thread.setDaemon(true);
      thread.start();
      started.completeOnTimeout(latest, PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
      answer = started;
      reading = started;
    }
    return answer;
  }

  private Credentials read() {
    try {
      return finish(ask(supplier), null);
    } catch (Throwable e) {
      return finish(latest(), e);
    }
  }

  private synchronized Credentials finish(Credentials found, @Nullable Throwable failure) {
    if (failure != null && !failing) {
      LOG.log(Level.WARNING, "Cannot read the credentials again; using the last ones", failure);
    }
    failing = failure != null;
    latest = found;
    reading = null;
    return found;
  }

  private static Credentials ask(Supplier<Credentials> supplier) {
    return Objects.requireNonNull(supplier.get(), "The supplier of credentials returned null");
  }
}
