package dev.latchkey.acceptance.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.acceptance.docs.CodeBlock;
import dev.latchkey.acceptance.setups.Store;
import dev.latchkey.servers.TestServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Separate projects, set up as the manual says, lock on real servers. */
class OutsideUserIT {
  /**
   * A provider's module, the store that it is tried on, and the start of its driver's jar's name.
   */
  private record Provider(String module, Store store, String driver) {}

  private static final List<Provider> PROVIDERS =
      List.of(
              new Provider("redis", Store.REDIS, "/redisson-"),
              new Provider("zookeeper", Store.ZOOKEEPER, "/curator-"),
              new Provider("etcd", Store.ETCD, "/jetcd-"),
              new Provider("consul", Store.CONSUL, "/lock-consul-"),
              new Provider("jdbc", Store.POSTGRESQL, "/postgresql-"),
              new Provider("mongodb", Store.MONGODB, "/mongodb-driver-"),
              new Provider("dynamodb", Store.DYNAMODB, "/awssdk/"),
              new Provider("azure-blob", Store.AZURE_BLOB, "/azure-core-"))
          .stream()
          .filter(provider -> provider.store().isInstalled())
          .toList();

  private static final Map<String, TestServer> SERVERS = new ConcurrentHashMap<>();

  @TempDir private static Path root;

  @BeforeAll
  static void buildTheProjects() throws Exception {
    PROVIDERS.parallelStream()
        .forEach(each -> SERVERS.put(each.module(), each.store().newServer().start()));

    for (String provider : SERVERS.keySet()) {
      create(provider, List.of(provider), "");
    }
    create("all", SERVERS.keySet(), "").addPlugins(OutsideProject.resource("packers.xml"));
    create("modular", SERVERS.keySet(), "")
        .write("src/main/java/module-info.java", "module com.example { requires dev.latchkey; }");
    create("oldest", List.of("redis", "zookeeper"), OutsideProject.resource("oldest-drivers.xml"))
        .write(
            "src/main/java/com/example/OwnRedisson.java",
            OutsideProject.resource("OwnRedisson.java.txt"));
    create(
        "too-old",
        List.of("etcd"),
        "<dependency><groupId>io.etcd</groupId><artifactId>jetcd-core</artifactId><version>0.8.5</version></dependency>");
    try (Stream<Path> folders = Files.list(root)) {
      String modules =
          folders
              .map(folder -> "<module>" + folder.getFileName() + "</module>")
              .collect(Collectors.joining());
      OutsideProject.create(root, "<packaging>pom</packaging><modules>" + modules + "</modules>")
          .maven("package", "-Dmaven.test.skip");
    }
  }

  @AfterAll
  static void stopTheServers() {
    SERVERS.values().forEach(TestServer::close);
  }

  @ParameterizedTest
  @FieldSource("PROVIDERS")
  void oneProviderBringsNoOtherDriver(Provider provider) throws Exception {
    var project = new OutsideProject(root.resolve(provider.module()));
    String path = project.path();
    assertThat(PROVIDERS)
        .filteredOn(each -> path.contains(each.driver()))
        .containsExactly(provider);
    assertLocks(
        project,
        thisJdk(),
        List.of("-cp", path, "com.example.Main"),
        List.of(urlOf(provider.module())));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-cp target/all-1-jar-with-dependencies.jar com.example.Main",
        "-cp target/all-1-shaded.jar com.example.Main",
        "-jar target/all-1-boot.jar"
      })
  void allProvidersWorkInOneJar(String launch) throws Exception {
    assertLocks(
        new OutsideProject(root.resolve("all")), thisJdk(), List.of(launch.split(" ")), urls());
  }

  @Test
  void allProvidersWorkInAChildClassLoader() throws Exception {
    var project = new OutsideProject(root.resolve("all"));
    project.write("Container.java", OutsideProject.resource("Container.java.txt"));
    assertLocks(project, thisJdk(), List.of("Container.java", project.path()), urls());
  }

  @Test
  void theOldestDriversWork() throws Exception {
    var project = new OutsideProject(root.resolve("oldest"));
    String path = project.path();
    assertThat(path).contains("redisson-3.49.0", "zookeeper-3.8.4", "curator-client-5.0.0");
    assertLocks(
        project,
        thisJdk(),
        List.of("-cp", path, "com.example.Main"),
        List.of(urlOf("redis"), urlOf("zookeeper")));
    assertLocks(
        project,
        thisJdk(),
        List.of("-cp", path, "com.example.OwnRedisson"),
        List.of(urlOf("redis")));
  }

  @Test
  void anOlderDriverIsRefusedWithAdvice() throws Exception {
    var project = new OutsideProject(root.resolve("too-old"));
    List<String> launch = List.of("-cp", project.path(), "com.example.Main");
    assertThatThrownBy(() -> assertLocks(project, thisJdk(), launch, List.of(urlOf("etcd"))))
        .hasMessageContainingAll("IllegalStateException", "needs jetcd 0.8.6 or later");
  }

  @ParameterizedTest
  @MethodSource("oldestAndNewestJdk")
  void allProvidersWorkOnOneClassPath(Path jdk) throws Exception {
    var project = new OutsideProject(root.resolve("all"));
    assertLocks(project, jdk, List.of("-cp", project.path(), "com.example.Main"), urls());
  }

  @ParameterizedTest
  @MethodSource("oldestAndNewestJdk")
  void allProvidersWorkOnOneModulePath(Path jdk) throws Exception {
    var project = new OutsideProject(root.resolve("modular"));
    // ZooKeeper's own two jars share packages, so they cannot be modules.
    Map<Boolean, String> paths =
        Stream.of(project.path().split(File.pathSeparator))
            .collect(
                Collectors.partitioningBy(
                    jar -> jar.contains("/zookeeper-"), Collectors.joining(File.pathSeparator)));
    assertLocks(
        project,
        jdk,
        List.of(
            "-cp", paths.get(true), "-p", paths.get(false), "-m", "com.example/com.example.Main"),
        urls());
  }

  /** This JDK, and the newest one installed beside it. */
  static Stream<Path> oldestAndNewestJdk() throws IOException {
    try (Stream<Path> siblings = Files.list(thisJdk().getParent())) {
      Path newest =
          siblings.max(Comparator.comparingInt(OutsideUserIT::featureVersion)).orElseThrow();
      return featureVersion(newest) > Runtime.version().feature()
          ? Stream.of(thisJdk(), newest)
          : Stream.of(thisJdk());
    }
  }

  private static String urlOf(String provider) {
    return SERVERS.get(provider).url();
  }

  private static List<String> urls() {
    return SERVERS.values().stream().map(TestServer::url).toList();
  }

  private static int featureVersion(Path jdk) {
    try (Scanner release = new Scanner(jdk.resolve("release"))) {
      return release
          .findAll("JAVA_VERSION=\"(\\d+)")
          .mapToInt(found -> Integer.parseInt(found.group(1)))
          .max()
          .orElse(0);
    } catch (IOException noJdk) {
      return 0;
    }
  }

  private static Path thisJdk() {
    return Path.of(System.getProperty("java.home"));
  }

  private static OutsideProject create(String name, Collection<String> providers, String more)
      throws IOException {
    String documented =
        CodeBlock.of(CodeBlock.REPOSITORY.resolve("docs/using/configuration.md")).get(0).code();
    assertThat(documented)
        .contains("<version>" + System.getProperty("outside.version") + "</version>");
    String artifacts =
        providers.stream()
            .map(provider -> "<artifactId>lock-" + provider + "</artifactId>")
            .collect(
                Collectors.joining("</dependency><dependency><groupId>dev.latchkey</groupId>"));
    var project =
        OutsideProject.create(
            root.resolve(name),
            documented
                .replace("<artifactId>lock-redis</artifactId>", artifacts)
                .replaceFirst("</dependencies>\\s*$", more + "</dependencies>"));
    project.write("src/main/java/com/example/Main.java", OutsideProject.resource("Main.java.txt"));
    return project;
  }

  private static void assertLocks(
      OutsideProject project, Path jdk, List<String> launch, Collection<String> stores)
      throws Exception {
    var command =
        new ArrayList<>(List.of(jdk.resolve("bin/java").toString(), "-XX:TieredStopAtLevel=1"));
    command.addAll(launch);
    command.addAll(stores);
    assertThat(project.run(command))
        .contains(stores.stream().map(url -> "excluded on " + url).toList());
  }
}
