package dev.latchkey.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.servers.MySqlServer;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExcludedDriverTest {
  @Test
  void mariaDbWorksWithoutPostgresDriver() throws Exception {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !Path.of(entry).getFileName().toString().startsWith("postgresql-"))
            .collect(Collectors.joining(File.pathSeparator));
    assertThat(classPath).isNotEqualTo(System.getProperty("java.class.path"));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

    try (var server = new MySqlServer().start()) {
      Process application =
          new ProcessBuilder(
                  java,
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  classPath,
                  Application.class.getName(),
                  server.url())
              .redirectErrorStream(true)
              .start();
      String output = new String(application.getInputStream().readAllBytes());

      assertThat(output).contains("locked: true");
    }
  }

  static final class Application {
    public static void main(String[] args) throws InterruptedException {
      try (LockClient locks = Locks.builder().url(args[0]).closeGrace(Duration.ZERO).build()) {
        System.out.println("locked: " + locks.lock("a").tryLock(20, TimeUnit.SECONDS));
      }
    }
  }
}
