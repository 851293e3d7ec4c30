package dev.latchkey.cli.internal.compare;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.Store;
import dev.latchkey.cli.internal.common.StoreOptions;
import dev.latchkey.spi.Printable;
import dev.latchkey.tck.compare.Comparison;
import dev.latchkey.tck.compare.Report;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Runs a {@link Comparison} of the user's stores, and writes its report. */
@Command(
    name = "compare",
    description = {
      "Runs the rules on your stores, measures them, and writes a report.",
      "It uses a new namespace, deletes it afterwards, and breaks only its own clients. Each store"
          + " takes a minute or two, some seconds of it under load. Exits with 1 if a rule fails."
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class CompareCommand implements Callable<Integer> {
  private static final Duration CLEAN_UP_PATIENCE = Duration.ofMinutes(1);

  @ParentCommand private StoreOptions parent;
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "URL", description = "The stores. Default: --url or $LATCHKEY_URL.")
  private List<String> urls = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where report.html, report.md and report.json go. Default: ${DEFAULT-VALUE}.")
  private Path out = Path.of("latchkey-report");

  @Option(
      names = "--rules",
      paramLabel = "LIST",
      description = "Only these sections or rules, as in 2,4.3. Default: all.")
  private String rules = "";

  @Option(
      names = "--lease",
      paramLabel = "DURATION",
      description = "The lease, which every store must grant as asked. Default: 4s.")
  private @Nullable Duration lease;

  @Option(
      names = "--measure-for",
      paramLabel = "DURATION",
      description = "The length of each measurement, after a warm-up. Default: 2s.")
  private @Nullable Duration period;

  @Override
  public Integer call() throws IOException {
    Comparison comparison = new Comparison().only(rules);
    stores().forEach(url -> comparison.add(Store.forBundledDrivers(url)));
    Optional.ofNullable(lease).ifPresent(comparison::lease);
    Optional.ofNullable(period).ifPresent(comparison::measureFor);
    checkDirectory();

    Report report = runUntilSignalled(comparison);
    PrintWriter stdout = spec.commandLine().getOut();
    stdout.print(report.summary());
    stdout.flush();
    report.writeTo(out);
    stdout.println("Report: " + Printable.escape(out.resolve("report.html").toString()));
    return report.passed() ? ExitCode.OK : ExitCode.FAILED;
  }

  private List<String> stores() {
    if (!urls.isEmpty()) {
      return urls;
    }
    return parent
        .givenStore()
        .map(store -> Stream.concat(store.bridgeFrom().stream(), Stream.of(store.url())).toList())
        .orElseThrow(
            () ->
                new CommandFailure(
                    ExitCode.USAGE,
                    "Name the stores, as in: latchkey compare redis://cache etcd://etcd-1"));
  }

  /** Finds out now, not after minutes of work, that the report has nowhere to go. */
  private void checkDirectory() {
    Path nearest =
        Stream.iterate(out.toAbsolutePath(), Path::getParent)
            .filter(Files::exists)
            .findFirst()
            .orElseThrow();
    if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
      throw new CommandFailure(
          ExitCode.USAGE,
          "Cannot write the report: " + nearest + " is not a folder that you can write to");
    }
  }

  /** Has Ctrl-C interrupt the run and wait for it, so that the namespace is still deleted. */
  private Report runUntilSignalled(Comparison comparison) {
    var ended = new CompletableFuture<Boolean>();
    Thread runner = Thread.currentThread();
    Runnable onSignal =
        () -> {
          if (!ended.isDone()) {
            spec.commandLine()
                .getErr()
                .println("\nStopping, and deleting the run's namespaces ...");
            runner.interrupt();
            ended.completeOnTimeout(false, CLEAN_UP_PATIENCE.toSeconds(), SECONDS).join();
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(onSignal));
    try (var display = new CompareProgress(spec.commandLine().getErr(), CompareProgress.isLive())) {
      return comparison.run(display);
    } catch (InterruptedException e) {
      // The JVM may halt before anything later is printed.
      spec.commandLine().getErr().println(Printable.escape(String.valueOf(e.getMessage())));
      throw new CommandFailure(ExitCode.FAILED, "Stopped before the end; no report was written");
    } finally {
      ended.complete(true);
    }
  }
}
