package dev.latchkey.bench;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.latchkey.bench.stores.Deployment;
import dev.latchkey.bench.stores.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * Measures each store in a JVM of its own, so that none inherits another's garbage or compiled
 * code, and then reports. Results pass through files, so one store can be measured again alone.
 *
 * @param <R> one store's result
 */
abstract class StoreCommand<R> implements Callable<Integer> {
  static final String COMMA = "\\s*,\\s*";

  private static final String IN_THIS_JVM = "--in-this-jvm";
  private static final Gson JSON = new GsonBuilder().setPrettyPrinting().create();

  @Option(
      names = "--stores",
      split = COMMA,
      splitSynopsisLabel = ",",
      paramLabel = "STORE",
      description = "The stores to measure.")
  List<Store> stores;

  @Option(
      names = "--out",
      paramLabel = "FOLDER",
      description = "Keeps the latest result of each store, and the report of all of them.")
  Path out = Path.of("lock-bench", "target", "results");

  @Option(
      names = "--page",
      paramLabel = "FILE",
      description = "Also puts the report between the markers of this Markdown page.")
  @Nullable Path page;

  @Option(
      names = "--section",
      paramLabel = "NAME",
      description =
          "Names the page's markers and the kept results, in place of the command's name.")
  @Nullable String section;

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "One more option for the measuring JVMs, such as a profiler.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(names = IN_THIS_JVM, hidden = true)
  @Nullable Store ownStore;

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  CommandSpec spec;

  private final Class<R> resultType;

  StoreCommand(Class<R> resultType, List<Store> stores) {
    this.stores = stores;
    this.resultType = resultType;
  }

  /** Refuses bad options, by {@link #require}. */
  abstract void validate();

  abstract R measure(Store store, Deployment servers) throws Exception;

  abstract List<String> faults(R result);

  abstract String markdown(List<R> results);

  /** Returns the content of each file that the Markdown links to, by name. */
  abstract Map<String, String> attachments(List<R> results);

  @Override
  public final Integer call() throws Exception {
    validate();
    require(section().matches("[\\w-]+"), "--section takes letters, digits, _ and -");
    require(
        page == null || Page.hasMarkers(page, section()),
        page + " is no page with the markers " + Page.markers(section()));
    Files.createDirectories(out);
    if (ownStore != null) {
      return measureHere(ownStore) ? 0 : 1;
    }
    boolean sound = true;
    for (Store store : new LinkedHashSet<>(stores)) {
      sound &= measureInNewJvm(store);
    }
    report();
    return sound ? 0 : 1;
  }

  final void require(boolean condition, String complaint) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), complaint);
    }
  }

  private String section() {
    return section == null ? spec.name() : section;
  }

  private boolean measureHere(Store store) throws Exception {
    try (Deployment servers = store.deploy()) {
      servers.start();
      R result = measure(store, servers);
      Files.writeString(resultFile(store), JSON.toJson(result));
      return faults(result).isEmpty();
    }
  }

  private boolean measureInNewJvm(Store store) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // Otherwise whoever first allocates in a page of the heap pays for its fault.
    command.addAll(List.of("-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(jvmOptions);
    command.add(Bench.class.getName());
    command.addAll(spec.root().commandLine().getParseResult().originalArgs());
    command.add(IN_THIS_JVM + "=" + store);

    Files.deleteIfExists(resultFile(store));
    PrintWriter progress = spec.commandLine().getErr();
    progress.println("Measuring " + store.title());
    long started = System.nanoTime();
    Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (BufferedReader output = jvm.inputReader()) {
      output.lines().forEach(progress::println);
      boolean sound = jvm.waitFor() == 0;
      progress.printf(
          "%s %s after %d s%n",
          store.title(),
          sound ? "finished" : "FAILED",
          NANOSECONDS.toSeconds(System.nanoTime() - started));
      return sound;
    } finally {
      jvm.destroy();
    }
  }

  private void report() throws IOException {
    List<R> results = new ArrayList<>();
    for (Store store : Store.values()) {
      if (Files.exists(resultFile(store))) {
        results.add(JSON.fromJson(Files.readString(resultFile(store)), resultType));
      }
    }
    String markdown = markdown(results);
    spec.commandLine().getOut().println(markdown);
    Path report = Files.writeString(out.resolve(section() + ".md"), markdown);
    attach(report, results);
    if (page != null) {
      Page.replace(page, section(), markdown);
      attach(page, results);
    }
  }

  private void attach(Path document, List<R> results) throws IOException {
    for (Map.Entry<String, String> file : attachments(results).entrySet()) {
      Files.writeString(document.resolveSibling(file.getKey()), file.getValue());
    }
  }

  private Path resultFile(Store store) {
    return out.resolve(section() + "-" + store + ".json");
  }
}
