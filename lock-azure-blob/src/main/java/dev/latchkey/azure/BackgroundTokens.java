package dev.latchkey.azure;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import dev.latchkey.spi.Failures;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Fetches tokens on a thread of its own, and gives the last one meanwhile if that is still valid.
 *
 * <p>The SDK refreshes a token on the thread of a request, while all other requests wait. A source
 * that takes longer than the store timeout is interrupted each time, so no renewal would get
 * through. Given the old token, the SDK asks again 30 s later.
 */
final class BackgroundTokens implements TokenCredential {
  private record Fetch(
      List<?> wanted, @Nullable AccessToken earlier, CompletableFuture<AccessToken> next) {
    @Nullable AccessToken latest() {
      return next.exceptionally(failure -> earlier).getNow(earlier);
    }
  }

  private final TokenCredential source;
  private final Duration limit;
  private @Nullable Fetch last;

  /** Gives up a fetch after {@code limit}, or one silent connection would stop all later ones. */
  BackgroundTokens(TokenCredential source, Duration limit) {
    this.source = source;
    this.limit = limit;
  }

  @Override
  public Mono<AccessToken> getToken(TokenRequestContext request) {
    return Mono.fromCallable(() -> getTokenSync(request));
  }

  @Override
  public AccessToken getTokenSync(TokenRequestContext request) {
    Fetch fetch = fetch(request);
    AccessToken earlier = fetch.earlier();
    try {
      return earlier == null || earlier.isExpired() ? fetch.next().get() : earlier;
    } catch (ExecutionException e) {
      throw Failures.unwrap(e) instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Still waiting for a token from Microsoft Entra ID", e);
    }
  }

  /** Starts a fetch, unless the same one is under way. */
  private synchronized Fetch fetch(TokenRequestContext request) {
    List<?> wanted = Arrays.asList(request.getScopes(), request.getTenantId(), request.getClaims());
    Fetch same = last != null && last.wanted().equals(wanted) ? last : null;
    if (same != null && !same.next().isDone()) {
      return same;
    }
    last = new Fetch(wanted, same == null ? null : same.latest(), start(request));
    return last;
  }

  private CompletableFuture<AccessToken> start(TokenRequestContext request) {
    CompletableFuture<AccessToken> token = new CompletableFuture<>();
    Thread thread =
        JdkTransport.daemon(
            () -> token.completeAsync(() -> source.getTokenSync(request), Runnable::run));
    thread.start();
    return token
        .orTimeout(limit.toMillis(), MILLISECONDS)
        .whenComplete((fetched, failure) -> thread.interrupt());
  }
}
