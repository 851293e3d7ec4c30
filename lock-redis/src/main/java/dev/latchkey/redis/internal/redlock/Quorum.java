package dev.latchkey.redis.internal.redlock;

import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.script.ServerFacts;
import dev.latchkey.redis.internal.script.StoreSetup;
import dev.latchkey.redis.internal.script.TokenLead;
import dev.latchkey.redis.internal.transport.DirectClients;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Redlock's nodes, and the ways to ask them. */
final class Quorum {
  /** A reading this far behind the estimate means that a clock was set back, or a slow reply. */
  private static final long CLOCK_RESET_MICROS = 20_000;

  final StoreSetup setup;
  final List<RedlockNode> nodes;
  final int majority;
  final TokenLead tokenLead;
  final NodeAdmission admission;

  /** How long a node may keep the others waiting. */
  final Duration patience;

  private volatile long clockOffsetMicros;

  Quorum(StoreSetup setup, List<String> addresses, DirectClients clients) {
    this.setup = setup;
    this.majority = addresses.size() / 2 + 1;
    this.patience = setup.context().storeTimeout().dividedBy(3);
    this.tokenLead = new TokenLead(setup.context());
    this.admission = new NodeAdmission(this, tokenLead);
    this.nodes =
        IntStream.range(0, addresses.size())
            .mapToObj(i -> new RedlockNode(this, i, addresses.get(i), clients.at(addresses.get(i))))
            .toList();
  }

  /** Returns whether two addresses have been found to lead to this server. */
  boolean isListedTwice(ServerFacts server) {
    return nodes.stream().flatMap(node -> node.facts().stream()).filter(server::isSameAs).count()
        > 1;
  }

  /** Returns how many nodes can disagree with a majority. */
  int minority() {
    return nodes.size() - majority;
  }

  /** Returns the nodes worth asking: all, unless a majority is left without the stalled ones. */
  List<RedlockNode> responsive() {
    List<RedlockNode> lively = nodes.stream().filter(node -> !node.isStalled(patience)).toList();
    return lively.size() >= majority ? lively : nodes;
  }

  /** Gives the first majority of answers. */
  <T> CompletionStage<Tally<T>> askMajority(
      List<RedlockNode> some, Function<RedlockNode, ? extends CompletionStage<T>> question) {
    return QuorumCall.<T>patient(this, tally -> true).ask(some, question);
  }

  /** Gives the answers of all nodes that are not far behind the majority. */
  CompletionStage<Tally<Reply>> askAll(Operation operation) {
    return QuorumCall.<Reply>impatient(this, tally -> false)
        .ask(responsive(), node -> node.run(operation));
  }

  /** Gives the answers once a majority has said "ok", or too many have not. */
  CompletionStage<Tally<Reply>> askToAgree(
      List<RedlockNode> some, Function<RedlockNode, CompletionStage<Reply>> question) {
    return QuorumCall.patient(this, this::hasDecided).ask(some, question);
  }

  boolean hasDecided(Tally<Reply> tally) {
    return agrees(tally) || refuses(tally);
  }

  boolean agrees(Tally<Reply> tally) {
    return tally.count(Reply::isOk) >= majority;
  }

  boolean refuses(Tally<Reply> tally) {
    return tally.count(reply -> !reply.isOk()) > minority();
  }

  /** Makes a poll for a grant, and again after a survey if it failed for nodes that await one. */
  <T> CompletionStage<T> admitting(Supplier<CompletionStage<T>> poll) {
    return poll.get()
        .exceptionallyCompose(
            failure ->
                Failures.find(failure, RedlockNode.HeldBack.class).isPresent()
                    ? admission.survey().thenCompose(surveyed -> poll.get())
                    : CompletableFuture.failedFuture(failure));
  }

  /** Notes a time that a node has just reported. */
  void readClock(long serverMicros) {
    long offset = serverMicros - setup.context().nanoTime() / 1000;
    if (offset > clockOffsetMicros || offset < clockOffsetMicros - CLOCK_RESET_MICROS) {
      clockOffsetMicros = offset;
    }
  }

  /**
   * Returns a token that every node will probably accept. Each checks it, so a bad guess is safe.
   */
  long proposeToken() {
    return Math.max(0, setup.context().nanoTime() / 1000 + clockOffsetMicros - Outcome.MAX_SPAN);
  }
}
