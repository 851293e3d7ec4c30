package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.latchkey.consul.Agents.Kind;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Consul's commands for sessions.
 *
 * <p>A session belongs to a node of the catalog, and ends when that is deregistered. An agent's own
 * node is, each time the agent leaves. So these sessions belong to a node that has no agent.
 */
final class Sessions {
  /** Consul ends a session once it has gone unrenewed for twice its TTL. */
  private static final int TTLS_IN_A_LIFE = 2;

  static final Duration LONGEST_LIFE = Duration.ofHours(24).multipliedBy(TTLS_IN_A_LIFE);

  private static final Pattern SHORTEST_TTL =
      Pattern.compile("Invalid Session TTL .* between \\[([\\w.]+)=");

  private static final String NO_NODE = "Missing node registration";

  private final Agents agents;
  private final String node;
  private final boolean mayRegister;
  private final String name;

  Sessions(Agents agents, String node, boolean mayRegister, String clientId) {
    this.agents = agents;
    this.node = node;
    this.mayRegister = mayRegister;
    this.name = "latchkey " + clientId;
  }

  /**
   * Returns whether an error is about a session's settings, though its status blames the server.
   */
  static boolean isComplaint(String error) {
    return error.contains(NO_NODE) || SHORTEST_TTL.matcher(error).find();
  }

  /** Makes a session whose keys stay when it ends, and can then not be locked for one more life. */
  CompletionStage<String> createForRequests(Duration life) {
    return create(Kind.REPEATABLE, settings(life, "release", life));
  }

  /** Makes a session whose keys are deleted when it ends. */
  CompletionStage<String> createForClaim(Duration life) {
    return create(Kind.WRITE, settings(life, "delete", Duration.ZERO));
  }

  /**
   * Asks the leader to restart the session's timer. Its answer proves nothing: it may be deposed.
   */
  CompletionStage<?> renew(String id) {
    return agents.send(new Agents.Call(Kind.REPEATABLE, "/v1/session/renew/" + id, ""));
  }

  CompletionStage<?> destroy(String id) {
    return agents.send(new Agents.Call(Kind.WRITE, "/v1/session/destroy/" + id, ""));
  }

  private JsonObject settings(Duration life, String behavior, Duration lockDelay) {
    JsonObject settings = new JsonObject();
    settings.addProperty("Name", name);
    settings.addProperty("Node", node);
    settings.addProperty("TTL", life.plusNanos(1).dividedBy(TTLS_IN_A_LIFE).toNanos() + "ns");
    settings.addProperty("Behavior", behavior);
    settings.addProperty("LockDelay", lockDelay.toNanos() + "ns");
    settings.add("Checks", new JsonArray());
    settings.add("NodeChecks", new JsonArray());
    return settings;
  }

  private CompletionStage<String> create(Kind kind, JsonObject settings) {
    return agents
        .send(new Agents.Call(kind, "/v1/session/create", settings.toString()))
        .thenApply(response -> Agents.json(response).getAsJsonObject().get("ID").getAsString())
        .exceptionallyCompose(
            failure -> {
              String said = Failures.describe(failure);
              Matcher shortest = SHORTEST_TTL.matcher(said);
              if (shortest.find() && !settings.get("TTL").getAsString().equals(shortest.group(1))) {
                settings.addProperty("TTL", shortest.group(1));
                return create(kind, settings);
              }
              return said.contains(NO_NODE)
                  ? register().thenCompose(done -> create(kind, settings))
                  : failedFuture(failure);
            });
  }

  private CompletionStage<?> register() {
    JsonObject entry = new JsonObject();
    entry.addProperty("Node", node);
    entry.addProperty("SkipNodeUpdate", true);
    String advice =
        "Consul's catalog lacks the node %s. Name another with the option node, or PUT %s to /v1/catalog/register"
            .formatted(Printable.quote(node), entry);
    if (!mayRegister) {
      return failedFuture(new StoreRefusedException(advice, null));
    }
    return agents
        .send(new Agents.Call(Kind.REPEATABLE, "/v1/catalog/register", entry.toString()))
        .thenApply(Agents::json)
        .exceptionallyCompose(
            failure ->
                failedFuture(
                    Failures.unwrap(failure) instanceof StoreRefusedException refusal
                        ? new StoreRefusedException(advice, refusal)
                        : failure));
  }
}
