package dev.latchkey.examples.inventory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The packaged service in a JVM of its own. */
final class Instance implements AutoCloseable {
  private static final Pattern STARTED =
      Pattern.compile("started on port (\\d+)[\\s\\S]*Started InventoryApplication");
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Path log;
  private final Process process;
  private String base;

  Instance(String lockStore, String databaseUrl, Path log) throws IOException {
    this.log = log;
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                System.getProperty("inventory.jar"),
                lockStore,
                "--latchkey.default-wait=2m",
                "--spring.datasource.url=" + databaseUrl,
                "--server.address=127.0.0.1",
                "--server.port=0")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  void awaitStart() throws IOException {
    await()
        .atMost(Duration.ofMinutes(5))
        .until(() -> !process.isAlive() || STARTED.matcher(log()).find());
    Matcher started = STARTED.matcher(log());
    assertThat(started.find()).as(log()).isTrue();
    base = "http://127.0.0.1:" + started.group(1);
  }

  CompletableFuture<HttpResponse<String>> send(String method, String path) {
    return HTTP.sendAsync(
        HttpRequest.newBuilder(URI.create(base + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .timeout(Duration.ofMinutes(3))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
