package dev.latchkey.redis.internal.redlock;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.transport.RedisErrors;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One question put to several nodes at once. It fails as soon as too few can answer. With enough
 * answers it ends once they settle the question, or nobody is left to wait for.
 */
final class QuorumCall<T> {
  private final Quorum quorum;
  private final int enough;
  private final Predicate<Tally<T>> isSettled;
  private final boolean isPatient;

  private final Map<RedlockNode, T> answers = new LinkedHashMap<>();
  private final List<Throwable> failures = new ArrayList<>();
  private final CompletableFuture<Tally<T>> result = new CompletableFuture<>();
  private int pending;
  private boolean ended;
  private StoreContext.@Nullable Scheduled lastCall;

  private QuorumCall(Quorum quorum, int enough, Predicate<Tally<T>> isSettled, boolean isPatient) {
    this.quorum = quorum;
    this.enough = enough;
    this.isSettled = isSettled;
    this.isPatient = isPatient;
  }

  /** Needs a majority, and waits for the rest until their calls time out. */
  static <T> QuorumCall<T> patient(Quorum quorum, Predicate<Tally<T>> isSettled) {
    return new QuorumCall<>(quorum, quorum.majority, isSettled, true);
  }

  /** Needs a majority, and waits for the rest only for {@link Quorum#patience}. */
  static <T> QuorumCall<T> impatient(Quorum quorum, Predicate<Tally<T>> isSettled) {
    return impatient(quorum, quorum.majority, isSettled);
  }

  /** Needs {@code enough} answers, and waits for the rest only for {@link Quorum#patience}. */
  static <T> QuorumCall<T> impatient(Quorum quorum, int enough, Predicate<Tally<T>> isSettled) {
    return new QuorumCall<>(quorum, enough, isSettled, false);
  }

  CompletionStage<Tally<T>> ask(
      List<RedlockNode> nodes, Function<RedlockNode, ? extends CompletionStage<T>> question) {
    synchronized (this) {
      pending = nodes.size();
    }
    for (RedlockNode node : nodes) {
      Stages.attempt(() -> question.apply(node))
          .whenComplete((answer, failure) -> hear(node, answer, failure).run());
    }
    return result;
  }

  /** Returns what to do once the monitor is released. */
  private synchronized Runnable hear(RedlockNode node, T answer, @Nullable Throwable failure) {
    if (ended) {
      return () -> {};
    }
    pending--;
    if (failure == null) {
      answers.put(node, answer);
    } else {
      failures.add(Failures.unwrap(failure));
    }
    if (answers.size() + pending < enough) {
      ended = true;
      return () -> result.completeExceptionally(noMajority());
    }
    if (answers.size() >= enough) {
      if (pending == 0 || isSettled.test(new Tally<>(answers, pending))) {
        return end();
      }
      if (!isPatient && lastCall == null) {
        lastCall = quorum.setup.context().schedule(quorum.patience, () -> end().run());
      }
    }
    return () -> {};
  }

  private synchronized Runnable end() {
    ended = true;
    if (lastCall != null) {
      lastCall.cancel();
    }
    Tally<T> tally = new Tally<>(answers, pending);
    return () -> result.complete(tally);
  }

  private Throwable noMajority() {
    if (!failures.isEmpty() && failures.stream().allMatch(QuorumCall::isFinal)) {
      return failures.get(0);
    }
    String reasons =
        failures.stream().map(RedisErrors::describe).distinct().collect(Collectors.joining("; "));
    Throwable cause =
        failures.stream()
            .max(Comparator.comparing(failure -> failure instanceof RedlockNode.HeldBack))
            .orElse(null);
    return new IOException(
        "Redlock needs "
            + quorum.majority
            + " of its "
            + quorum.nodes.size()
            + " nodes: "
            + reasons,
        cause);
  }

  private static boolean isFinal(Throwable failure) {
    return failure instanceof StoreRefusedException;
  }
}
