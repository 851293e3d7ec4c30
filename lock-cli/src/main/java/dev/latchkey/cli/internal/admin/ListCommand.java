package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockAdmin;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code latchkey list}: prints locks as the store yields them, in constant memory. */
@Command(
    name = "list",
    header = "Lists the locks in use.",
    footer = {
      "",
      "Examples:",
      "  latchkey list sku:",
      "  latchkey list --json | jq -r '.[] | select(.waitingCalls > 10) | .name'"
    })
public final class ListCommand extends AdminCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "PREFIX",
      description = "Only names that start with this text.")
  private String prefix = "";

  @Override
  int run(Supplier<LockAdmin> store, PrintWriter out) {
    Iterator<LockInfo> locks = whileRead(store.get().list(prefix), out);
    if (json) {
      Json.printArray(locks, Fields::of, out);
    } else if (locks.hasNext()) {
      printTable(locks, out);
    } else {
      out.println(
          prefix.isEmpty()
              ? "No lock is in use."
              : "No lock in use starts with " + Printable.quote(prefix) + ".");
    }
    return ExitCode.OK;
  }

  private static void printTable(Iterator<LockInfo> locks, PrintWriter out) {
    // The name comes last, where neither its length nor wide characters can skew the columns.
    try (var table = new Table(out, "MODE", "HOLDER", "TOKEN", "FOR", "WAITING", "NAME")) {
      locks.forEachRemaining(
          lock -> {
            Optional<Participant> first = lock.holders().stream().findFirst();
            int others = lock.holders().size() - 1;
            table.add(
                Cells.of(first.map(who -> who.isRetained() ? "retained" : Cells.mode(who))),
                Cells.of(first.map(Cells::process)) + (others > 0 ? " +" + others : ""),
                Cells.of(first.map(Cells::token)),
                Cells.of(first.map(Cells::age)),
                Integer.toString(lock.waitingCalls()),
                lock.name());
          });
    }
  }
}
