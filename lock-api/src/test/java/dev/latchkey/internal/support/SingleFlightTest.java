package dev.latchkey.internal.support;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

class SingleFlightTest {
  private final SingleFlight<String> flight = new SingleFlight<>();

  @Test
  void sharesACallOnlyWhileItIsInFlight() {
    CompletableFuture<String> reply = new CompletableFuture<>();
    flight.share(() -> reply);
    CompletionStage<String> meanwhile = flight.share(() -> completedFuture("second"));

    reply.complete("first");

    assertThat(meanwhile).isCompletedWithValue("first");
    assertThat(flight.share(() -> completedFuture("third"))).isCompletedWithValue("third");
  }

  @Test
  void keepsTheFirstSuccessIfAskedTo() {
    SingleFlight<String> once = SingleFlight.untilItSucceeds();
    once.share(() -> CompletableFuture.failedFuture(new IllegalStateException()));
    once.share(() -> completedFuture("first"));

    assertThat(once.share(() -> completedFuture("second"))).isCompletedWithValue("first");
  }

  @Test
  void goesOnAfterACallThatThrows() {
    assertThat(
            flight.share(
                () -> {
                  throw new IllegalStateException();
                }))
        .isCompletedExceptionally();

    assertThat(flight.share(() -> completedFuture("next"))).isCompletedWithValue("next");
  }
}
