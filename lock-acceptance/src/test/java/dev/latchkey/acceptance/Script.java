package dev.latchkey.acceptance;

import dev.latchkey.spi.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A program under {@code scripts/} that works on some of the {@link Deployment}s. */
abstract class Script implements Callable<Integer> {
  @Parameters(
      paramLabel = "STORE",
      description =
          "redis, sentinel, cluster, redlock, zookeeper, etcd, consul, postgresql, postgresql-standby,"
              + " mariadb, hsqldb, mongodb, dynamodb or azure-blob. Default: all.")
  private List<String> stores = new ArrayList<>();

  /** The shell script acts on this. */
  @Option(names = "--no-build", description = "Uses the last build.")
  boolean noBuild;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  /** Returns whether all went well. */
  abstract boolean run(List<Deployment> deployments) throws Exception;

  @Override
  public final Integer call() throws Exception {
    try {
      return run(Deployment.named(stores)) ? 0 : 1;
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      return 2;
    }
  }

  final void execute(String[] args) {
    // The clients warn of every fault that is done to them on purpose.
    LogManager.getLogManager().reset();
    System.exit(
        new CommandLine(this).registerConverter(Duration.class, Durations::parse).execute(args));
  }
}
