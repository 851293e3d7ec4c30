package dev.latchkey.redis.internal.redlock;

import dev.latchkey.redis.internal.script.Deployment;
import dev.latchkey.redis.internal.script.MasterLink;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.script.ScriptRunner;
import dev.latchkey.redis.internal.script.ServerFacts;
import dev.latchkey.redis.internal.script.StoreSetup;
import dev.latchkey.redis.internal.transport.Endpoint;
import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.RedisErrors;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.redis.internal.transport.Subscription;
import dev.latchkey.spi.StoreContext;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One of Redlock's independent servers, and whether it is keeping up. */
final class RedlockNode {
  static final String LISTED_TWICE =
      "A redlock URL names one server twice, which would give it two votes";

  final int index;
  final MasterLink link;
  final Subscription wakeUps;

  private final Quorum quorum;
  private final StoreContext context;
  private final String address;
  private final AtomicInteger unanswered = new AtomicInteger();
  private volatile long progressNanos;
  private volatile boolean failing;
  private volatile @Nullable ServerFacts facts;

  /** The node may have forgotten grants, and makes no new ones for now. */
  static final class HeldBack extends IOException {
    private static final long serialVersionUID = 1L;

    HeldBack(String address) {
      super(
          address
              + " is new or has restarted, and grants nothing for one lease"
              + " unless all nodes are new and up; it votes on claims once it has copies of"
              + " the other nodes' claims");
    }
  }

  RedlockNode(Quorum quorum, int index, String address, Endpoint endpoint) {
    StoreSetup setup = quorum.setup;
    this.quorum = quorum;
    this.index = index;
    this.address = address;
    this.context = setup.context();
    this.link = new MasterLink(setup, endpoint, pipeline -> greet(pipeline, setup));
    this.wakeUps = new Subscription(context, endpoint, false);
  }

  CompletionStage<Reply> run(Operation operation) {
    if (unanswered.getAndIncrement() == 0) {
      progressNanos = context.nanoTime();
    }
    return link.run(operation)
        .whenComplete(
            (reply, failure) -> {
              failing = failure != null && !isFull(failure);
              progressNanos = context.nanoTime();
              unanswered.decrementAndGet();
            })
        .thenApply(
            reply -> {
              if (reply.status().equals("held-back")) {
                quorum.admission.surveySoon();
                throw new CompletionException(new HeldBack(address));
              }
              return reply;
            });
  }

  /** Returns whether more calls would only pile up. An idle node is always worth one. */
  boolean isStalled(Duration patience) {
    return unanswered.get() > 0
        && (failing || context.nanoTime() - progressNanos > patience.toNanos());
  }

  Optional<ServerFacts> facts() {
    return Optional.ofNullable(facts);
  }

  void close() {
    wakeUps.close();
    link.close();
  }

  /** A full node refuses acquires, but must stay among those that are asked to renew. */
  private static boolean isFull(Throwable failure) {
    return RedisErrors.describe(failure).contains("OOM command not allowed");
  }

  /** A restart breaks every connection, so the first call on each new one is enough to see it. */
  private CompletionStage<?> greet(Pipeline pipeline, StoreSetup setup) {
    return ServerFacts.read(pipeline)
        .thenCompose(
            found -> {
              facts = found;
              found.checkIsMaster(address, Deployment.REDLOCK);
              if (quorum.isListedTwice(found)) {
                throw new IllegalArgumentException(LISTED_TWICE);
              }
              // A replica that took this node's place would inherit the flag, but not every grant.
              boolean keepsGrants = found.isDurable() && !found.hasReplicas();
              return new ScriptRunner(setup)
                  .run(pipeline, List.of(Operation.greet(setup, keepsGrants)), false)
                  .get(0);
            });
  }
}
