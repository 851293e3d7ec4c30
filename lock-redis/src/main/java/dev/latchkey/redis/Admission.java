package dev.latchkey.redis;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Decides when a node that may have lost its grants can grant again.
 *
 * <p>A node notes when it finds itself empty or restarted. It may grant once the longest lease of
 * the namespace has passed since then, and it learns that lease from the other nodes, through a
 * survey. The wait is waived if every node answers and none has ever granted: such a group is new.
 * With even one node unheard, a new group looks the same as one whose other nodes hold a grant.
 */
final class Admission {
  private static final long SURVEY_INTERVAL_NANOS = 500_000_000;

  private final Quorum quorum;
  private final AtomicReference<CompletableFuture<Void>> latest =
      new AtomicReference<>(CompletableFuture.completedFuture(null));
  private volatile long nextSurveyNanos;

  Admission(Quorum quorum) {
    this.quorum = quorum;
  }

  /** Starts a survey, unless there has just been one. */
  void surveySoon() {
    if (quorum.setup.context().nanoTime() >= nextSurveyNanos) {
      survey();
    }
  }

  /** Starts a survey, or joins the one in progress. */
  CompletionStage<Void> survey() {
    CompletableFuture<Void> mine = new CompletableFuture<>();
    CompletableFuture<Void> current = latest.updateAndGet(last -> last.isDone() ? mine : last);
    if (current == mine) {
      nextSurveyNanos = quorum.setup.context().nanoTime() + SURVEY_INTERVAL_NANOS;
      quorum
          .askAll(Operation.survey())
          .thenCompose(this::admit)
          .whenComplete(
              (done, failure) -> {
                if (failure == null) {
                  mine.complete(null);
                } else {
                  mine.completeExceptionally(failure);
                }
              });
    }
    return current;
  }

  private CompletionStage<?> admit(Tally<Reply> survey) {
    boolean isNewGroup =
        survey.count(reply -> reply.status().equals("unused")) == quorum.nodes.size();
    long longestLeaseMillis =
        survey.answers().values().stream().mapToLong(reply -> reply.number(2)).max().orElseThrow();
    return Poll.<Reply>impatient(quorum, tally -> false)
        .ask(
            survey.nodes(reply -> true),
            node -> {
              long since = Objects.requireNonNull(survey.answers().get(node)).number(1);
              return node.run(Operation.admit(since, isNewGroup, longestLeaseMillis));
            });
  }
}
