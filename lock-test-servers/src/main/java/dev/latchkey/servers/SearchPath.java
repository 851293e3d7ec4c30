package dev.latchkey.servers;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The folders in which binaries are looked for, in order. */
record SearchPath(List<Path> folders) {
  static final String VARIABLE = "LATCHKEY_SERVER_PATH";

  private static final Path DEBIAN_POSTGRES = Path.of("/usr/lib/postgresql");

  /** Where {@code scripts/install-servers} puts what the system's packages lack. */
  private static final Path INSTALLED =
      Path.of(System.getenv().getOrDefault("HOME", "/"), ".cache", "latchkey", "servers");

  static SearchPath standard() {
    return new SearchPath(
        Stream.of(
                listedIn(VARIABLE),
                listedIn("PATH"),
                Io.get(SearchPath::postgresFolders).stream(),
                Stream.of(Path.of("/usr/sbin"), Path.of("/usr/local/sbin")),
                Stream.of(
                        "consul/bin",
                        "mongodb/bin",
                        "dynalite/node_modules/.bin",
                        "azurite/node_modules/.bin")
                    .map(INSTALLED::resolve))
            .flatMap(folders -> folders)
            .toList());
  }

  /** Returns the first folder's binary of any of these names. */
  Optional<Path> find(List<String> names) {
    return folders.stream()
        .flatMap(folder -> names.stream().map(folder::resolve))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  private static Stream<Path> listedIn(String variable) {
    return Arrays.stream(System.getenv().getOrDefault(variable, "").split(File.pathSeparator))
        .filter(folder -> !folder.isBlank())
        .map(folder -> Path.of(folder.strip()).toAbsolutePath());
  }

  private static List<Path> postgresFolders() throws IOException {
    if (!Files.isDirectory(DEBIAN_POSTGRES)) {
      return List.of();
    }
    try (Stream<Path> versions = Files.list(DEBIAN_POSTGRES)) {
      return versions
          .sorted(Comparator.reverseOrder())
          .map(version -> version.resolve("bin"))
          .toList();
    }
  }
}
