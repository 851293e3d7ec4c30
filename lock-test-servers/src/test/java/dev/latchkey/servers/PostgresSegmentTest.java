package dev.latchkey.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostgresSegmentTest {
  @Test
  void aKillRemovesTheServersOwnSharedMemoryOnly() throws IOException {
    try (PostgresServer server = new PostgresServer().start();
        PostgresServer inContainer = new PostgresServer()) {
      String id = Files.readAllLines(lockFile(server)).get(6).replaceFirst(".*\\s", "");
      // In a container, a server's segment can have the same id under another key.
      Files.createDirectories(inContainer.data());
      Files.write(lockFile(inContainer), List.of("", "", "", "", "", "", "  1234  " + id));

      inContainer.afterKill();
      assertThat(keyOf(id)).as("the key, which a removal resets").isNotEqualTo("0").isNotEmpty();

      server.kill();
      assertThat(keyOf(id)).isIn("", "0");
    }
  }

  private static Path lockFile(PostgresServer server) {
    return server.data().resolve("postmaster.pid");
  }

  private static String keyOf(String id) throws IOException {
    return Files.readAllLines(Path.of("/proc/sysvipc/shm")).stream()
        .map(line -> line.strip().split("\\s+", -1))
        .filter(fields -> fields[1].equals(id))
        .map(fields -> fields[0])
        .findFirst()
        .orElse("");
  }
}
