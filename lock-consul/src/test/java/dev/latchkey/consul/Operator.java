package dev.latchkey.consul;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.latchkey.servers.ConsulServer;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Reads and changes a server's data without Latchkey's help. */
record Operator(ConsulServer server) {
  List<String> keys(String prefix) {
    return array(Layout.path(prefix) + "?keys&consistent").stream()
        .map(JsonElement::getAsString)
        .toList();
  }

  JsonObject get(String key) {
    return array(Layout.path(key) + "?consistent").get(0).getAsJsonObject();
  }

  String value(String key) {
    return new String(Base64.getDecoder().decode(get(key).get("Value").getAsString()), UTF_8);
  }

  void put(String key, String query, String value) {
    assertThat(server.http("PUT", Layout.path(key) + query, value).strip()).isEqualTo("true");
  }

  void deleteAll(String prefix) {
    server.http("DELETE", Layout.path(prefix) + "?recurse", "");
  }

  /** Returns the session that has locked a key, or an empty object. */
  JsonObject sessionOf(String key) {
    JsonElement id = get(key).get("Session");
    return id == null
        ? new JsonObject()
        : array("/v1/session/info/" + id.getAsString()).get(0).getAsJsonObject();
  }

  void destroySessionOf(String key) {
    server.http("PUT", "/v1/session/destroy/" + get(key).get("Session").getAsString(), "");
  }

  /** Makes something, and returns a field of the reply. */
  String create(String path, Map<String, ?> body, String field) {
    String reply = server.http("PUT", path, new Gson().toJson(body));
    return JsonParser.parseString(reply).getAsJsonObject().get(field).getAsString();
  }

  List<JsonElement> array(String path) {
    String reply = server.http("GET", path, "");
    return reply.isEmpty() ? List.of() : JsonParser.parseString(reply).getAsJsonArray().asList();
  }
}
