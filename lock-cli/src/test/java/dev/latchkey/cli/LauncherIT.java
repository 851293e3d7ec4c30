package dev.latchkey.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a copy of the launcher in an empty checkout, with a script in the place of Maven. */
class LauncherIT {
  @TempDir Path folder;
  private Path link;

  @BeforeEach
  void checkOut() throws IOException {
    Path checkout = Files.createDirectory(folder.resolve("a checkout"));
    Files.copy(Cli.LAUNCHER, checkout.resolve("latchkey"), StandardCopyOption.COPY_ATTRIBUTES);
    Path build = Path.of("lock-cli", "build-on-first-use.sh");
    Files.createDirectory(checkout.resolve("lock-cli"));
    Files.copy(Cli.LAUNCHER.resolveSibling(build), checkout.resolve(build));
    link = Files.createDirectory(folder.resolve("bin")).resolve("latchkey");
    Files.createSymbolicLink(link, Path.of("../a checkout/latchkey"));
  }

  @Test
  void twoFirstUsesThroughASymlinkShareOneQuietBuild() throws Exception {
    maven(
        "echo noise; echo build >>../builds; until [ -e ../go ]; do sleep 0.1; done; ln -s '"
            + Cli.JAR
            + "' lock-cli/target/latchkey.jar");
    try (Cli first = version();
        Cli second = version()) {
      Cli.eventually("one to wait", () -> (first.err() + second.err()).contains("Waiting"));
      Files.createFile(folder.resolve("go"));
      for (Cli use : List.of(first, second)) {
        assertThat(use.exitCode()).isZero();
        assertThat(use.out()).matches("latchkey \\d\\S+\n");
        assertThat(use.err()).hasLineCount(1);
      }
    }
    assertThat(version().outputAtExit(0)).startsWith("latchkey");
    assertThat(folder.resolve("builds")).hasContent("build");
  }

  @Test
  void aFailedBuildNamesItsLogAndLeavesNoJar() throws Exception {
    maven("echo half >lock-cli/target/latchkey.jar; echo why; exit 1");
    Cli use = version();
    assertThat(use.exitCode()).isEqualTo(1);
    assertThat(use.err()).contains("The build failed", "build.log");
    assertThat(folder.resolve("a checkout/lock-cli/target").toFile().list())
        .containsExactly("build.log");
  }

  private void maven(String script) throws IOException {
    Path mvn = Files.writeString(folder.resolve("bin/mvn"), "#!/bin/sh\n" + script);
    Files.setPosixFilePermissions(mvn, PosixFilePermissions.fromString("rwx------"));
  }

  private Cli version() throws IOException {
    return new Cli(
        folder,
        Map.of("PATH", link.getParent() + ":" + System.getenv("PATH")),
        List.of(link.toString(), "--version"));
  }
}
