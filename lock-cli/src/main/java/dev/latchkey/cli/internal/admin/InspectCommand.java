package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockAdmin;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code latchkey inspect}: one lock in full. */
@Command(
    name = "inspect",
    header = "Shows who holds a lock and who waits for it.",
    footer = {
      "",
      "Examples:",
      "  latchkey inspect sku:1001",
      "  latchkey inspect sku:1001 --json | jq -r '.holders[].id'"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class InspectCommand extends AdminCommand {
  @Parameters(paramLabel = "NAME", description = "The lock.")
  private String name;

  @Option(names = "--json", description = "Prints a JSON object.")
  private boolean json;

  @Override
  void run(LockAdmin admin, PrintWriter out) {
    LockInfo lock = admin.inspect(name);
    if (json) {
      out.println(LockJson.of(lock));
    } else if (lock.holders().isEmpty() && lock.waiterCount() == 0) {
      out.println(Printable.quote(name) + " is free.");
    } else {
      printTable(lock, out);
    }
  }

  private static void printTable(LockInfo lock, PrintWriter out) {
    try (var table =
        new Table(
            out,
            "STATE",
            "MODE",
            "ID",
            "PROCESS",
            "THREAD",
            "TOKEN",
            "FOR",
            "LEASE LEFT",
            "OWNER")) {
      lock.holders().forEach(holder -> table.add(row("holds", holder)));
      lock.waiters().forEach(waiter -> table.add(row("waits", waiter)));
    }
    int unlisted = lock.waiterCount() - lock.waiters().size();
    if (unlisted > 0) {
      out.println("and " + unlisted + " more waiting");
    }
  }

  private static String[] row(String state, Participant who) {
    return new String[] {
      state,
      Cells.mode(who),
      who.id(),
      Cells.process(who),
      Cells.of(who.thread()),
      Cells.token(who),
      Cells.age(who),
      Cells.of(who.timeLeft().map(Cells::rounded)),
      Cells.of(who.owner())
    };
  }
}
