package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.gson.JsonElement;
import dev.latchkey.internal.session.QueueEntry;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Tells retained grants when somebody joins their queue, by a blocking query on each. Thread-safe.
 */
final class Arrivals {
  /** Each takes a connection and a thread. No more grants than this are retained. */
  private static final int MAX_QUERIES = 16;

  private final Agents agents;
  private final Semaphore queries = new Semaphore(MAX_QUERIES);

  Arrivals(Agents agents) {
    this.agents = agents;
  }

  /** Ends when an entry's queue gains another or loses this one. */
  CompletionStage<?> await(QueueEntry own, BooleanSupplier hasLeft) {
    return queries.tryAcquire()
        ? query(own, hasLeft, own.position()).whenComplete((ended, failure) -> queries.release())
        : completedFuture(true);
  }

  private CompletionStage<Boolean> query(QueueEntry own, BooleanSupplier hasLeft, long after) {
    String queue = QueueEntry.parentOf(own.key());
    String path =
        Layout.path(queue + "/")
            + "?keys&index="
            + after
            + "&wait="
            + Watches.WAIT.toSeconds()
            + "s";
    return agents
        .send(new Agents.Call(Agents.Kind.WATCH, path, null))
        .thenCompose(
            response -> {
              boolean isAlone =
                  response.statusCode() == 200
                      && Agents.json(response).getAsJsonArray().asList().stream()
                          .map(JsonElement::getAsString)
                          .filter(key -> !key.equals(Layout.gate(queue)))
                          .toList()
                          .equals(List.of(own.key()));
              // The session's next request in this queue has the same key.
              return isAlone && !hasLeft.getAsBoolean()
                  ? query(
                      own,
                      hasLeft,
                      response.headers().firstValueAsLong("X-Consul-Index").orElseThrow())
                  : completedFuture(true);
            });
  }
}
