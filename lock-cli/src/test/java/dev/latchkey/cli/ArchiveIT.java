package dev.latchkey.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The archive, unpacked in a folder whose name has spaces, and far from any checkout. */
class ArchiveIT extends OnRedis {
  @TempDir static Path server;
  private static Path home;
  private static String listing;

  @BeforeAll
  static void unpack() throws IOException {
    String name;
    try (var jar = new JarFile(Cli.JAR.toFile())) {
      name = "latchkey-" + jar.getManifest().getMainAttributes().getValue("Implementation-Version");
    }
    Files.setPosixFilePermissions(server, PosixFilePermissions.fromString("rwxr-xr-x"));
    String unpack =
        """
        mkdir -m 755 'my tools' bin && umask 077 && tar -xpzvvf "$0" --numeric-owner -C 'my tools' &&
        ln -s "../my tools/$1/bin/latchkey" bin/lk
        """;
    String archive = Cli.JAR.resolveSibling(name + ".tar.gz").toString();
    listing = new Cli(server, Map.of(), List.of("sh", "-c", unpack, archive, name)).outputAtExit(0);
    home = server.resolve("my tools").resolve(name);
  }

  @Test
  void runsThroughALinkInTheCLocaleAsAUserWhoIsNotRoot() throws Exception {
    String cron =
        """
        [ "$(id -u)" != 0 ] || as='setpriv --reuid=65534 --regid=65534 --clear-groups'
        cd / && exec $as env -i PATH=/usr/bin:/bin JAVA_HOME="$JAVA_HOME" LANG=C odd.name=kept \\
          '%s' --url "$LATCHKEY_URL" run "$(printf '\\345\\272\\223')" -- \\
          sh -c 'id -u; tr "\\0" " " </proc/$$/environ; echo ready; cat'
        """;
    Cli run = script(cron.formatted(server.resolve("bin/lk"))).awaitOutput("ready");

    assertThat(run.out())
        .doesNotStartWith("0\n")
        .contains("LANG=C ", "odd.name=kept")
        .doesNotContain("LC_ALL", "_JAVA_SR_SIGNUM");
    assertThat(inspect("库").holders()).hasSize(1);
    run.process().getOutputStream().close();
    run.outputAtExit(0);
  }

  @Test
  void hasTheLicencesAndNothingOfItsBuilder() {
    assertThat(Stream.of("LICENSE", "licenses/THIRD-PARTY.txt", "licenses/LGPL-2.1.txt"))
        .allSatisfy(file -> assertThat(home.resolve(file)).isNotEmptyFile());
    assertThat(home.resolve("licenses/NOTICE")).content().contains("Curator", "Jackson");
    List<String[]> entries =
        listing
            .lines()
            .filter(line -> !line.contains("Creating"))
            .map(line -> line.split(" +"))
            .toList();
    assertThat(entries)
        .map(entry -> entry[0])
        .containsOnly("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--");
    assertThat(entries).map(entry -> entry[1]).containsOnly("0/0");
    assertThat(entries.stream().map(entry -> entry[3] + entry[4]).distinct()).hasSize(1);
  }

  @Test
  void bashCompletesEveryCommandAndItsOptions() throws Exception {
    assertThat(completions("''"))
        .containsExactlyInAnyOrderElementsOf(
            new CommandLine(new LatchkeyCommand()).getSubcommands().keySet());
    assertThat(completions("run job --co")).containsExactly("--conflict-exit-code");
    assertThat(completions("inspect job --u")).containsExactly("--url");
  }

  @Test
  void putsDriversAheadOfItsOwnJar() throws Exception {
    Path drivers = Files.createDirectory(folder.resolve("my drivers"));
    Files.createFile(drivers.resolve("db.jar"));

    assertThat(onJava("21.0.1", "LATCHKEY_DRIVERS='" + drivers + "'").outputAtExit(0))
        .contains(drivers.resolve("db.jar") + ":" + home.resolve("lib/latchkey.jar"));
  }

  @Test
  void saysThatAJvmIsTooOld() throws Exception {
    for (String version : List.of("1.8.0_402", "11.0.22", "16")) {
      assertThat(onJava(version, "").errorAtExit(1)).contains("Java 17 or later", "is older");
    }
  }

  /** Runs the launcher with a JVM that only prints its arguments. */
  private Cli onJava(String version, String variables) throws IOException {
    return script(
        """
        mkdir -p jvm/bin && printf '#!/bin/sh\\necho "$@"' >jvm/bin/java && chmod +x jvm/bin/java
        echo 'JAVA_VERSION="%s"' >jvm/release
        JAVA_HOME=$PWD/jvm %s '%s'
        """
            .formatted(version, variables, home.resolve("bin/latchkey")));
  }

  private List<String> completions(String words) throws IOException {
    String ask =
        """
        source "$0"
        compopt() { :; } # The builtin works only while a key is being handled.
        COMP_WORDS=(latchkey %s) COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_LINE="${COMP_WORDS[*]}"
        $(complete -p latchkey | sed 's/.*-F \\([^ ]*\\).*/\\1/')
        printf '%%s\\n' "${COMPREPLY[@]}"
        """;
    String script = home.resolve("completion/latchkey.bash").toString();
    return new Cli(folder, Map.of(), List.of("bash", "-c", ask.formatted(words), script))
        .outputAtExit(0)
        .lines()
        .toList();
  }
}
