package dev.latchkey.acceptance;

import dev.latchkey.acceptance.released.ReleasedBuild;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Failures;
import dev.latchkey.tck.StoreFixture;
import dev.latchkey.tck.history.HistoryResult;
import dev.latchkey.tck.history.HistoryRun;
import dev.latchkey.tck.history.ReleasedWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The program behind {@code scripts/soak}. */
@Command(
    name = "scripts/soak",
    description = "Runs the history checker on local servers. Exits with 1 if it finds a fault.")
final class Soak extends Script {
  @Option(names = "--for", paramLabel = "DURATION", description = "On each store. Default: 5m.")
  private Duration duration = Duration.ofMinutes(5);

  @Option(
      names = "--operations",
      paramLabel = "N",
      description = "Works harder, and goes on until each store has had this many.")
  private long operations;

  @Option(
      names = "--beside-released",
      description = "Runs version 1.0.0 in one of the three processes.")
  private boolean besideReleased;

  private UnaryOperator<HistoryRun> withSeats = run -> run;

  @Option(names = "--jobs", paramLabel = "N", description = "Stores at once. Default: 1.")
  private int jobs = 1;

  @Option(names = "--seed", paramLabel = "N", description = "Default: a random one.")
  private long seed = new SecureRandom().nextLong();

  @Option(names = "--lease", paramLabel = "DURATION", description = "Default: 3s.")
  private Duration lease = Duration.ofSeconds(3);

  public static void main(String[] args) {
    new Soak().execute(args);
  }

  @Override
  boolean run(List<Deployment> deployments) throws IOException, InterruptedException {
    if (jobs < 1) {
      throw new IllegalArgumentException("--jobs must be at least 1");
    }
    if (besideReleased) {
      Path build = Files.createTempDirectory("latchkey-released").toAbsolutePath();
      ReleasedBuild.in(build).close();
      withSeats = run -> ReleasedWorker.joining(run, build);
    }
    System.out.printf("%s on each of %s, seed %d%n", Durations.format(duration), deployments, seed);
    ExecutorService threads = Executors.newFixedThreadPool(jobs);
    Map<Deployment, CompletableFuture<Optional<HistoryResult>>> runs = new TreeMap<>();
    deployments.forEach(
        each -> runs.put(each, CompletableFuture.supplyAsync(() -> soak(each), threads)));
    runs.values().forEach(CompletableFuture::join);

    String row = "%-20s %-10s %10s %8s%n";
    System.out.printf("%n" + row, "Store", "Result", "Operations", "Faults");
    runs.forEach(
        (deployment, run) ->
            System.out.printf(
                row,
                deployment,
                run.join().map(result -> result.passed() ? "passed" : "FAILED").orElse("BROKE OFF"),
                run.join().map(result -> Long.toString(result.operationCount())).orElse(""),
                run.join().map(result -> Long.toString(result.faultCount())).orElse("")));
    return runs.values().stream()
        .allMatch(run -> run.join().filter(HistoryResult::passed).isPresent());
  }

  private Optional<HistoryResult> soak(Deployment deployment) {
    try (StoreFixture fixture = deployment.start().fixture().withLease(lease)) {
      HistoryResult result =
          withSeats
              .apply(HistoryRun.on(fixture))
              .seed(seed)
              .duration(duration)
              .operations(operations)
              .run();
      System.out.println(deployment + ": " + result);
      return Optional.of(result);
    } catch (InterruptedException | RuntimeException e) {
      System.out.println(deployment + ": BROKE OFF: " + Failures.describe(e));
      return Optional.empty();
    }
  }
}
