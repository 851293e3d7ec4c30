package dev.latchkey.zookeeper;

import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.StoreUrl;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the user and password in the driver's JAAS subject up to date. The driver makes one subject
 * for a whole session and reads it for each connection, and a refused login ends the session.
 */
final class SaslCredentials implements Consumer<Subject> {
  private final Duration patience;
  private StoreUrl url;
  private @Nullable Subject subject;

  SaslCredentials(StoreUrl url, Duration patience) {
    this.url = url;
    this.patience = patience;
  }

  /** Takes over a new subject of the driver's. */
  @Override
  public synchronized void accept(Subject made) {
    subject = made;
    fill(made);
  }

  /** Blocks the driver's thread before it connects, which is the only one to read the subject. */
  void refresh() {
    try {
      use(Blocking.get(url().withFreshCredentials(), patience));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException ignored) {
      // The last ones may still work.
    }
  }

  private synchronized StoreUrl url() {
    return url;
  }

  private synchronized void use(StoreUrl fresh) {
    url = fresh;
    if (subject != null) {
      fill(subject);
    }
  }

  private void fill(Subject target) {
    target.getPublicCredentials().clear();
    target.getPublicCredentials().add(url.user().orElseThrow());
    target.getPrivateCredentials().clear();
    target.getPrivateCredentials().add(url.password().orElseThrow());
  }
}
