package dev.latchkey.servers;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * A server's software, and where to get it.
 *
 * @param binaries the names it goes by; the image has the first
 * @param installCommand what a user can run to get it
 */
record Program(List<String> binaries, String installCommand, String image, boolean refusesRoot) {

  Launcher launcher() {
    return launcher(SearchPath.standard(), Program::dockerIsAvailable);
  }

  Launcher launcher(SearchPath path, BooleanSupplier docker) {
    Optional<Path> binary = path.find(binaries);
    if (binary.isPresent()) {
      return new LocalLauncher(binary.get(), refusesRoot);
    }
    if (docker.getAsBoolean()) {
      return ContainerLauncher.of(this);
    }
    throw new IllegalStateException(
        ("Found no %s and no Docker engine. Run '%s', name the binary's folder in %s,"
                + " or start Docker (with org.testcontainers:testcontainers on the class path).")
            .formatted(String.join(" or ", binaries), installCommand, SearchPath.VARIABLE));
  }

  private static boolean dockerIsAvailable() {
    // Testcontainers may be excluded, and ContainerLauncher cannot be loaded without it.
    return Program.class.getResource("/org/testcontainers/DockerClientFactory.class") != null
        && ContainerLauncher.isAvailable();
  }
}
