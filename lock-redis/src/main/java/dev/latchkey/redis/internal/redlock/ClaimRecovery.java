package dev.latchkey.redis.internal.redlock;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.redlock.NodeReport.Standing;
import dev.latchkey.redis.internal.script.KeyScan;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.transport.Reply;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Copies the claims of a namespace to a Redlock node that has lost its own. A claim can last a year
 * and nobody renews it, so a node can neither sit it out nor wait for it to spread.
 *
 * <p>Every claim that was won is on one of any set of whole nodes that is larger than a minority.
 * The copy starts once the node has sat out a lease, and {@link RedlockClaims} counts no vote that
 * took longer, so by then each claim that the node helped to win has reached the other voters.
 */
final class ClaimRecovery {
  private final Quorum quorum;
  private final Set<RedlockNode> inProgress = ConcurrentHashMap.newKeySet();

  ClaimRecovery(Quorum quorum) {
    this.quorum = quorum;
  }

  /** Starts the copies that are due. One that fails is due again at the next survey. */
  void startAfter(Map<RedlockNode, NodeReport> survey) {
    long whole = survey.values().stream().filter(NodeReport::isWhole).count();
    // Once more than a minority has lost data, enough whole nodes will never answer.
    boolean isPastSaving = survey.size() - whole > quorum.minority();
    // Then enough nodes must catch up together. Of three, one is down and two are empty. If the
    // first became whole while the second sat out, the loss would look like a minority's, and the
    // second would wait for the node that is down.
    long ready = survey.values().stream().filter(r -> r.standing() != Standing.SITTING_OUT).count();
    if ((isPastSaving ? ready : whole) <= quorum.minority()) {
      return;
    }
    survey.forEach(
        (node, report) -> {
          if (report.standing() == Standing.LACKS_CLAIMS && inProgress.add(node)) {
            restore(node, report.since(), survey)
                .whenComplete((done, failure) -> inProgress.remove(node));
          }
        });
  }

  private CompletionStage<?> restore(
      RedlockNode target, long since, Map<RedlockNode, NodeReport> survey) {
    return Stages.all(
            survey.entrySet().stream()
                .filter(entry -> !entry.getKey().equals(target))
                .toList()
                .stream()
                .map(source -> new Copy(source.getKey(), source.getValue(), target).start()))
        .thenCompose(copied -> target.run(Operation.markRestored(since)));
  }

  /** One node's claims on their way to another, a page at a time. */
  private final class Copy {
    private final RedlockNode source;
    private final NodeReport report;
    private final RedlockNode target;
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();

    Copy(RedlockNode source, NodeReport report, RedlockNode target) {
      this.source = source;
      this.report = report;
      this.target = target;
    }

    CompletionStage<Boolean> start() {
      continueFrom(KeyScan.START);
      return done;
    }

    private void continueFrom(String cursor) {
      source
          .run(Operation.scanClaims(quorum.setup.keys(), report.run(), report.since(), cursor))
          .thenCompose(this::write)
          .whenComplete(
              (next, failure) -> {
                if (failure != null) {
                  done.completeExceptionally(failure);
                } else if (next.equals(KeyScan.START)) {
                  done.complete(true);
                } else {
                  continueFrom(next);
                }
              });
    }

    /** Gives the cursor of the next page. */
    private CompletionStage<String> write(Reply page) {
      if (!page.isOk()) {
        return CompletableFuture.failedFuture(new IOException("A node restarted during its scan"));
      }
      return Stages.all(
              page.array(2).fields().stream().map(Reply::of).toList().stream()
                  .map(
                      claim ->
                          target.run(
                              Operation.copyClaim(claim.text(0), claim.text(1), claim.number(2)))))
          .thenApply(written -> page.text(1));
    }
  }
}
