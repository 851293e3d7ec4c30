package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.gson.JsonElement;
import dev.latchkey.consul.Agents.Call;
import dev.latchkey.consul.Agents.Kind;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.util.concurrent.CompletionStage;

/** Asks the agent that a client talks to for its version, which the servers' may differ from. */
final class AgentVersion {
  private AgentVersion() {}

  /** A recent agent tells anyone. An older one tells only a token with {@code agent:read}. */
  static CompletionStage<String> read(Agents agents) {
    return agents
        .send(new Call(Kind.REPEATABLE, "/v1/agent/version", null))
        .thenCompose(
            response ->
                response.statusCode() == 404
                    ? fromSettings(agents)
                    : completedFuture(member(Agents.json(response), "HumanVersion")))
        .thenApply(version -> "Consul agent " + version.getAsString());
  }

  private static CompletionStage<JsonElement> fromSettings(Agents agents) {
    return agents
        .send(new Call(Kind.REPEATABLE, "/v1/agent/self", null))
        .thenApply(response -> member(member(Agents.json(response), "Config"), "Version"))
        .exceptionallyCompose(failure -> failedFuture(explained(failure)));
  }

  private static Throwable explained(Throwable failure) {
    return Failures.unwrap(failure) instanceof StoreRefusedException
        ? new StoreRefusedException("this agent tells only a token that has agent:read", null)
        : failure;
  }

  private static JsonElement member(JsonElement object, String name) {
    return object.getAsJsonObject().get(name);
  }
}
