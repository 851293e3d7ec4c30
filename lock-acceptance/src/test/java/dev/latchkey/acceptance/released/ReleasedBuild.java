package dev.latchkey.acceptance.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Version 1.0.0, compiled from the git history and loaded beside the working tree's classes. */
public final class ReleasedBuild implements AutoCloseable {
  private static final String COMMIT = "7075ad6aa8823f10a723705970f72532357d7d4e";
  private static final List<String> MODULES =
      List.of(
          "lock-api",
          "lock-redis",
          "lock-zookeeper",
          "lock-etcd",
          "lock-jdbc",
          "lock-test-servers",
          "lock-tck");
  private static final String GUIDE = "docs/writing-a-provider.md";

  private final URLClassLoader loader;

  private ReleasedBuild(List<URL> classPath) {
    loader = new URLClassLoader(classPath.toArray(URL[]::new), new DriversOnly());
  }

  /** Builds it in a folder, or has the test reported as skipped if the history lacks it. */
  public static ReleasedBuild in(Path folder) throws IOException, InterruptedException {
    assumeTrue(
        git(List.of("cat-file", "-e", COMMIT + "^{commit}")) == 0,
        "The git history lacks the released commit "
            + COMMIT
            + ", as in a shallow clone or an archive");
    Path archive = folder.resolve("released.zip");
    List<String> command =
        new ArrayList<>(List.of("archive", "--output=" + archive, COMMIT, GUIDE));
    MODULES.forEach(module -> command.add(module + "/src/main"));
    assertThat(git(command)).as("the exit code of git archive").isZero();

    Path classes = Files.createDirectory(folder.resolve("classes"));
    try (FileSystem zip = FileSystems.newFileSystem(archive)) {
      Files.copy(zip.getPath(GUIDE), folder.resolve("guide.md"));
      compile(zip.getPath("/"), classes, System.getProperty("java.class.path"));
    }
    return builtIn(folder);
  }

  /** Loads what {@link #in} has built in a folder. */
  public static ReleasedBuild builtIn(Path folder) throws IOException {
    Path archive = folder.resolve("released.zip");
    List<URL> classPath = new ArrayList<>(List.of(folder.resolve("classes").toUri().toURL()));
    for (String module : MODULES) {
      classPath.add(
          URI.create("jar:%s!/%s/src/main/resources/".formatted(archive.toUri(), module)).toURL());
    }
    return new ReleasedBuild(classPath);
  }

  public ClassLoader loader() {
    return loader;
  }

  /** Connects a client of this version, and shows it through the working tree's interfaces. */
  LockClient connect(String url) {
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    // Providers are looked up there too.
    thread.setContextClassLoader(loader);
    try {
      Class<?> locks = loader.loadClass(Locks.class.getName());
      assertThat(locks).isNotEqualTo(Locks.class);
      return Adapter.of(
          LockClient.class, locks.getMethod("connect", String.class).invoke(null, url));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError("The released version could not connect", e);
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }

  private static int git(List<String> arguments) throws InterruptedException {
    List<String> command =
        Stream.concat(
                Stream.of("git", "-C", Files.isDirectory(Path.of("lock-api")) ? "." : ".."),
                arguments.stream())
            .toList();
    try {
      return new ProcessBuilder(command)
          .redirectError(ProcessBuilder.Redirect.INHERIT)
          .start()
          .waitFor();
    } catch (IOException e) {
      return abort("The released commit cannot be read without git: " + e.getMessage());
    }
  }

  static void compile(Path root, Path classes, String classPath) throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    try (Stream<Path> all = Files.walk(root);
        StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8)) {
      List<Path> sources =
          all.filter(
                  file -> file.toString().endsWith(".java") && !file.endsWith("module-info.java"))
              .toList();
      var messages = new StringWriter();
      List<String> options = List.of("-proc:none", "-d", classes.toString(), "-cp", classPath);
      boolean compiled =
          javac
              .getTask(
                  messages, files, null, options, null, files.getJavaFileObjectsFromPaths(sources))
              .call();
      assertThat(compiled).as(messages.toString()).isTrue();
    }
  }

  /** The tests' class path, without the working tree's classes, scripts and service files. */
  private static final class DriversOnly extends ClassLoader {
    DriversOnly() {
      super(ReleasedBuild.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (isOurs(name)) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }

    @Override
    public URL getResource(String name) {
      return isOurs(name) ? null : super.getResource(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      return isOurs(name) ? Collections.emptyEnumeration() : super.getResources(name);
    }

    private static boolean isOurs(String name) {
      return name.replace('/', '.').contains("dev.latchkey.");
    }
  }
}
