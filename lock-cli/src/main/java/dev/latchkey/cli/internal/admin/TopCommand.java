package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockAdmin;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.internal.view.Overview;
import dev.latchkey.spi.Durations;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code latchkey top}: the longest holds and queues, again and again. */
@Command(
    name = "top",
    header = "Shows the longest holds and queues, live.",
    description = {
      "On a terminal it redraws until you press Ctrl-C. In a pipe or a file, or with --json, it"
          + " prints one view, or as many as --count says. Each view reads every lock in use."
    },
    footer = {
      "",
      "Examples:",
      "  latchkey top",
      "  latchkey top sku: --count 60 --interval 10s >> locks.log"
    })
public final class TopCommand extends AdminCommand {
  private static final String CLEAR_SCREEN = "\u001b[H\u001b[J";
  private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(100);
  private static final Duration LONGEST_INTERVAL = Duration.ofDays(1);
  private static final int MAX_ROWS = 1000;

  @Parameters(
      arity = "0..1",
      paramLabel = "PREFIX",
      description = "Only names that start with this text.")
  private String prefix = "";

  @Option(names = "--limit", paramLabel = "N", description = "Rows in each table. Default: 8.")
  private int limit = 8;

  @Option(
      names = "--interval",
      paramLabel = "DURATION",
      description = "The pause between views. Default: 2s.")
  private Duration interval = Duration.ofSeconds(2);

  @Option(names = "--count", paramLabel = "N", description = "Ends after this many views.")
  private @Nullable Long count;

  @Override
  int run(Supplier<LockAdmin> store, PrintWriter out) {
    checkOptions();
    boolean redraws = !json && isTerminal();
    long views = Objects.requireNonNullElse(count, redraws ? Long.MAX_VALUE : 1);
    for (long view = 1; view <= views && !out.checkError(); view++) {
      if (view > 1) {
        pause();
      }
      try {
        show(Overview.read(store.get(), prefix, limit), redraws, out);
      } catch (LockUnavailableException e) {
        // An outage is worth watching to its end, but a wrong URL or a stale last view is an error.
        if (view == 1 || view == views) {
          throw e;
        }
        out.print(redraws ? CLEAR_SCREEN : "");
        out.flush();
        warn(Cells.time(Optional.of(Instant.now())) + " " + e.getMessage());
      }
    }
    return ExitCode.OK;
  }

  private void show(Overview overview, boolean redraws, PrintWriter out) {
    if (json) {
      Json.print(Fields.of(overview).with("at", Instant.now().toString()), out);
    } else {
      // One write, so that the screen does not flicker.
      out.println((redraws ? CLEAR_SCREEN : "") + TopView.of(overview));
    }
  }

  private void checkOptions() {
    if (limit < 1 || limit > MAX_ROWS) {
      throw new IllegalArgumentException("--limit is from 1 to " + MAX_ROWS + ", not " + limit);
    }
    if (count != null && count < 1) {
      throw new IllegalArgumentException("--count is at least 1, not " + count);
    }
    if (interval.compareTo(SHORTEST_INTERVAL) < 0 || interval.compareTo(LONGEST_INTERVAL) > 0) {
      throw new IllegalArgumentException(
          "--interval is from 100ms to 1d, not " + Durations.format(interval));
    }
  }

  private void pause() {
    try {
      Thread.sleep(interval.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandFailure(ExitCode.FAILED, "Interrupted");
    }
  }

  private static boolean isTerminal() {
    return Ansi.AUTO.enabled() && !"dumb".equals(System.getenv("TERM"));
  }
}
