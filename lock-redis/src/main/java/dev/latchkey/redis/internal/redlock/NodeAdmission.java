package dev.latchkey.redis.internal.redlock;

import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.script.TokenLead;
import dev.latchkey.redis.internal.transport.Reply;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToLongFunction;

/**
 * Decides when a node that may have lost its grants can grant again.
 *
 * <p>A node notes when it finds itself empty or restarted. It may grant once the longest lease of
 * the namespace has passed since then. It learns that lease, and the highest token, from the other
 * nodes, through a survey. Claims it gets back from a {@link ClaimRecovery}.
 *
 * <p>The wait is waived if every node answers and none has ever granted: such a group is new. With
 * even one node unheard, a new group looks the same as one whose other nodes hold a grant.
 */
final class NodeAdmission {
  private static final long LEAST_INTERVAL_NANOS = 500_000_000;

  private final Quorum quorum;
  private final TokenLead tokenLead;
  private final ClaimRecovery recovery;
  private final AtomicReference<CompletableFuture<Void>> latest =
      new AtomicReference<>(CompletableFuture.completedFuture(null));
  private volatile long lastSurveyNanos;

  NodeAdmission(Quorum quorum, TokenLead tokenLead) {
    this.quorum = quorum;
    this.tokenLead = tokenLead;
    this.recovery = new ClaimRecovery(quorum);
  }

  /** Starts a survey, unless there has just been one. */
  void surveySoon() {
    surveyUnlessWithin(LEAST_INTERVAL_NANOS);
  }

  /**
   * Starts a survey if there has been none for a third of a lease. Without these, a rolling restart
   * beside idle clients would empty each node before any had been given the claims of the others.
   */
  void surveyIfDue() {
    surveyUnlessWithin(quorum.setup.context().lease().toNanos() / 3);
  }

  /** Starts a survey, or joins the one in progress. */
  CompletionStage<Void> survey() {
    if (quorum.setup.context().isAdminOnly()) {
      // A survey would record this client's lease, and could found a new group.
      lastSurveyNanos = quorum.setup.context().nanoTime();
      return quorum
          .askMajority(quorum.responsive(), node -> node.link.command("PING"))
          .thenRun(() -> {});
    }
    CompletableFuture<Void> mine = new CompletableFuture<>();
    CompletableFuture<Void> current = latest.updateAndGet(last -> last.isDone() ? mine : last);
    if (current == mine) {
      lastSurveyNanos = quorum.setup.context().nanoTime();
      quorum
          .askAll(Operation.survey(quorum.setup.keys()))
          .thenCompose(this::actOn)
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

  private void surveyUnlessWithin(long nanos) {
    if (quorum.setup.context().nanoTime() - lastSurveyNanos >= nanos) {
      survey();
    }
  }

  private CompletionStage<?> actOn(Tally<Reply> replies) {
    Map<RedlockNode, NodeReport> survey = new HashMap<>();
    replies.answers().forEach((node, reply) -> survey.put(node, NodeReport.of(reply)));
    Collection<NodeReport> reports = survey.values();
    boolean isNewGroup =
        reports.size() == quorum.nodes.size() && reports.stream().noneMatch(NodeReport::isUsed);
    long longestLeaseMillis = largest(reports, NodeReport::longestLeaseMillis);
    long highestToken = largest(reports, NodeReport::highestToken);
    tokenLead.note(highestToken, largest(reports, NodeReport::clockMicros));
    recovery.startAfter(survey);
    return QuorumCall.<NodeReport>impatient(quorum, tally -> false)
        .ask(
            List.copyOf(survey.keySet()),
            node -> {
              NodeReport report = Objects.requireNonNull(survey.get(node));
              if (report.isWhole() && report.longestLeaseMillis() == longestLeaseMillis) {
                return CompletableFuture.completedFuture(report);
              }
              Keys keys = quorum.setup.keys();
              return node.run(
                      Operation.admit(
                          keys, report.since(), isNewGroup, longestLeaseMillis, highestToken))
                  .thenApply(admitted -> report);
            });
  }

  private static long largest(Collection<NodeReport> reports, ToLongFunction<NodeReport> figure) {
    return reports.stream().mapToLong(figure).max().orElseThrow();
  }
}
