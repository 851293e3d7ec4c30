package dev.latchkey.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenRequestContext;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** A source of tokens that is slower than the store timeout. */
class BackgroundTokensTest {
  private final BlockingQueue<String> issued = new LinkedBlockingQueue<>();
  private BackgroundTokens tokens =
      new BackgroundTokens(
          request -> Mono.fromCallable(issued::take).map(this::parse), Duration.ofMinutes(1));

  @Test
  void aRefreshHoldsUpNoRequestAndSurvivesAFailure() {
    issued.add("old");
    assertThat(get("storage")).isEqualTo("old");

    assertThat(get("storage")).isEqualTo("old");
    issued.add("failure");
    issued.add("new");
    await().until(() -> get("storage").equals("new"));
  }

  @Test
  void aFetchOutlastsTheRequestThatGaveUpOnIt() {
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> get("storage")).hasMessageContaining("Still waiting");
    assertThat(Thread.interrupted()).isTrue();

    issued.add("late");

    assertThat(get("storage")).isEqualTo("late");
  }

  @Test
  void givesNoTokenThatHasExpiredOrIsForAnotherScope() {
    issued.add("expired");
    get("storage");
    issued.add("fresh");
    assertThat(get("storage")).isEqualTo("fresh");

    issued.add("failure");
    assertThatThrownBy(() -> get("disk")).isInstanceOf(SecurityException.class);
  }

  @Test
  void aFetchThatNeverEndsMakesWayForAnother() {
    AtomicInteger calls = new AtomicInteger();
    tokens =
        new BackgroundTokens(
            request -> calls.incrementAndGet() == 1 ? Mono.never() : Mono.just(parse("second")),
            Duration.ofMillis(200));

    await().ignoreExceptions().until(() -> get("storage").equals("second"));
  }

  private String get(String scope) {
    return tokens.getTokenSync(new TokenRequestContext().addScopes(scope)).getToken();
  }

  private AccessToken parse(String text) {
    if (text.equals("failure")) {
      throw new SecurityException();
    }
    return new AccessToken(
        text, OffsetDateTime.now(ZoneOffset.UTC).plusMinutes(text.equals("expired") ? -1 : 4));
  }
}
