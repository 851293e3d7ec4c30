package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

class EndpointTest {
  @AutoClose final TestApp other = new TestApp();
  private final HttpClient http = HttpClient.newHttpClient();
  private String base;

  @EnableAutoConfiguration
  static class Application {}

  @Test
  void showsLocksAndClaimsAndChangesNothingByDefault() throws Exception {
    other.occupy("sku/1");
    other.rival.lock("sku/1").acquireAsync(TestApp.LONG);
    other.rival.tryClaim("report", TestApp.LONG);
    try (var context = start()) {
      TestApp.eventually(() -> send("GET", "").contains("\"waitingCalls\":1"));
      assertThat(send("GET", "/locks?prefix=sku"))
          .startsWith("200")
          .contains("\"name\":\"sku/1\"", "\"more\":false");
      assertThat(send("GET", "/lock?name=report")).contains("\"periodMillis\":60000");
      assertThat(send("GET", "/claims")).contains("\"name\":\"report\"");
      assertThat(send("GET", "/deadlocks")).isEqualTo("200 {\"deadlocks\":[]}");
      assertThat(send("GET", "/fence?name=sku")).startsWith("200");
      assertThat(send("GET", "/lock")).startsWith("400").contains("name is missing");
      assertThat(send("DELETE", "/hold?name=sku/1&id=" + holderId())).startsWith("405");
      assertThat(other.isLocked("sku/1")).isTrue();

      other.store.startOutage();
      assertThat(send("GET", "/locks")).startsWith("503");
      other.store.reset();
    }
  }

  @Test
  void revokesOnceAccessIsUnrestricted() throws Exception {
    other.occupy("sku/1");
    try (var context = start("--management.endpoint.latchkey.access=unrestricted")) {
      String revoke = "/hold?name=sku/1&id=" + holderId();
      assertThat(send("DELETE", revoke)).isEqualTo("200 {\"revoked\":true}");
      assertThat(send("DELETE", revoke)).startsWith("404");
      assertThat(other.isLocked("sku/1")).isFalse();
    }
  }

  @AfterEach
  void dropHolds() {
    other.store.reset();
  }

  private String holderId() {
    return other.rival.admin().inspect("sku/1").holders().get(0).id();
  }

  private ConfigurableApplicationContext start(String... arguments) {
    var context =
        new SpringApplicationBuilder(Application.class)
            .properties(
                "latchkey.url=" + other.store.url(),
                "server.address=127.0.0.1",
                "server.port=0",
                "management.endpoints.web.exposure.include=latchkey")
            .run(arguments);
    base =
        "http://127.0.0.1:"
            + context.getEnvironment().getProperty("local.server.port")
            + "/actuator/latchkey";
    return context;
  }

  private String send(String method, String path) throws Exception {
    var response =
        http.send(
            HttpRequest.newBuilder(URI.create(base + path))
                .method(method, BodyPublishers.noBody())
                .build(),
            HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }
}
