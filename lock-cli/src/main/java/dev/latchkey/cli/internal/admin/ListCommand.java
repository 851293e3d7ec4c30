package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockAdmin;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code latchkey list}: prints locks as the store yields them, in constant memory. */
@Command(
    name = "list",
    header = "Lists the locks in use.",
    footer = {
      "",
      "Examples:",
      "  latchkey list sku:",
      "  latchkey list --json | jq -r '.[] | select(.waiterCount > 10) | .name'"
    })
public final class ListCommand extends AdminCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "PREFIX",
      description = "Only names that start with this text.")
  private String prefix = "";

  @Option(names = "--json", description = "Prints a JSON array.")
  private boolean json;

  @Override
  void run(LockAdmin admin, PrintWriter out) {
    try (Stream<LockInfo> all = admin.list(prefix)) {
      // When the reader has gone, as head(1) soon does, the rest is not fetched.
      Iterator<LockInfo> locks = all.takeWhile(lock -> !out.checkError()).iterator();
      if (json) {
        printJson(locks, out);
      } else if (locks.hasNext()) {
        printTable(locks, out);
      } else {
        out.println(
            prefix.isEmpty()
                ? "No lock is in use."
                : "No lock in use starts with " + Printable.quote(prefix) + ".");
      }
    }
  }

  private static void printJson(Iterator<LockInfo> locks, PrintWriter out) {
    out.println("[");
    while (locks.hasNext()) {
      out.println(LockJson.of(locks.next()) + (locks.hasNext() ? "," : ""));
    }
    out.println("]");
  }

  private static void printTable(Iterator<LockInfo> locks, PrintWriter out) {
    // The name comes last, where neither its length nor wide characters can skew the columns.
    try (var table = new Table(out, "MODE", "HOLDER", "TOKEN", "FOR", "WAITING", "NAME")) {
      locks.forEachRemaining(
          lock -> {
            Optional<Participant> first = lock.holders().stream().findFirst();
            int others = lock.holders().size() - 1;
            table.add(
                Cells.of(first.map(Cells::mode)),
                Cells.of(first.map(Cells::process)) + (others > 0 ? " +" + others : ""),
                Cells.of(first.map(Cells::token)),
                Cells.of(first.map(Cells::age)),
                Integer.toString(lock.waiterCount()),
                lock.name());
          });
    }
  }
}
