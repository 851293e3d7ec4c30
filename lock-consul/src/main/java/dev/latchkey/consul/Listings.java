package dev.latchkey.consul;

import com.google.gson.JsonElement;
import dev.latchkey.consul.Agents.Kind;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.PathNames;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Lists the names in a folder of keys. Consul cannot list in pages, so the first is the last. */
final class Listings {
  private Listings() {}

  /** Gives the names that start with a prefix. Each name is a folder. */
  static CompletionStage<NamePage> names(Agents agents, String folder, String prefix) {
    // Some releases refuse dots, colons and escapes in the path.
    String start = folder + prefix.replaceFirst("(?s)[^\\w-].*", "");
    return agents
        .send(
            new Agents.Call(
                Kind.REPEATABLE, Layout.path(start) + "?keys&separator=/&consistent", null))
        .<List<String>>thenApply(
            response ->
                response.statusCode() == 404
                    ? List.of()
                    : Agents.json(response).getAsJsonArray().asList().stream()
                        .map(JsonElement::getAsString)
                        .filter(key -> key.endsWith("/") && key.length() > folder.length())
                        .map(key -> key.substring(folder.length(), key.length() - 1))
                        .flatMap(segment -> PathNames.decode(segment).stream())
                        .filter(name -> name.startsWith(prefix))
                        .toList())
        .thenApply(names -> NamePage.of(names, null));
  }
}
