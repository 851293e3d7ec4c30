package dev.latchkey.bench.stores;

import com.google.gson.JsonParser;
import dev.latchkey.spi.PathNames;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Consul's own way to lock, over the JDK's HTTP client: acquire a key with a session, and while
 * that fails, wait in a blocking query. Consul takes two callers with one session for one owner, so
 * each thread needs its own. Sessions are reused and have no TTL, so that no lock pays for their
 * upkeep.
 */
final class ConsulLocks {
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .executor(Runnable::run)
          .build();
  private final Queue<String> idleSessions = new ConcurrentLinkedQueue<>();
  private final String api;

  ConsulLocks(String address) {
    api = "http://" + address + "/v1/";
  }

  Mutex sessionLock(String name) {
    String key = "kv/peer/" + PathNames.encode(name);
    return new Mutex() {
      private String session = "";

      @Override
      public void lock() throws Exception {
        session = borrowSession();
        while (!call("PUT", key + "?acquire=" + session, "").body().startsWith("true")) {
          HttpResponse<String> seen = call("GET", key, "");
          while (seen.body().contains("\"Session\"")) {
            String index = seen.headers().firstValue("X-Consul-Index").orElseThrow();
            seen = call("GET", key + "?index=" + index, "");
          }
        }
      }

      @Override
      public void unlock() throws Exception {
        call("PUT", key + "?release=" + session, "");
        idleSessions.add(session);
      }
    };
  }

  Mutex floor(String name) {
    String key = "kv/floor/" + PathNames.encode(name);
    return Mutex.of(() -> call("PUT", key, ""), () -> call("DELETE", key, ""));
  }

  private String borrowSession() throws IOException, InterruptedException {
    String idle = idleSessions.poll();
    if (idle != null) {
      return idle;
    }
    String created = call("PUT", "session/create", "{\"Checks\":[]}").body();
    return JsonParser.parseString(created).getAsJsonObject().get("ID").getAsString();
  }

  private HttpResponse<String> call(String method, String path, String body)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        client.send(
            HttpRequest.newBuilder(URI.create(api + path))
                .method(
                    method,
                    body.isEmpty() ? BodyPublishers.noBody() : BodyPublishers.ofString(body))
                .build(),
            BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IOException("Consul answered " + response.statusCode() + ": " + response.body());
    }
    return response;
  }
}
