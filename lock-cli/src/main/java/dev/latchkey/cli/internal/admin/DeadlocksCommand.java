package dev.latchkey.cli.internal.admin;

import dev.latchkey.Deadlock;
import dev.latchkey.LockAdmin;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.internal.view.Fields;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Command;

/** {@code latchkey deadlocks}. */
@Command(
    name = "deadlocks",
    header = "Shows the threads that wait for each other's locks.",
    description =
        "A deadlock shows about two seconds after it forms. Exits with 1 if there is one.",
    footer = {
      "",
      "Examples:",
      "  latchkey deadlocks",
      "  latchkey deadlocks --json | jq -r '.[].members[].holds[] | .name + \" \" + .holder.id'"
    })
public final class DeadlocksCommand extends AdminCommand {
  @Override
  int run(Supplier<LockAdmin> store, PrintWriter out) {
    List<Deadlock> deadlocks = store.get().deadlocks();
    if (json) {
      Json.printArray(deadlocks.iterator(), Fields::of, out);
    } else if (deadlocks.isEmpty()) {
      out.println("No deadlock.");
    } else {
      deadlocks.forEach(deadlock -> print(deadlock, out));
      out.println("To end one, stop one of its processes, or: latchkey revoke NAME --holder ID");
    }
    return deadlocks.isEmpty() ? ExitCode.OK : ExitCode.FAILED;
  }

  private static void print(Deadlock deadlock, PrintWriter out) {
    out.println(deadlock + "\n");
    try (var table = new Table(out, "ID", "PROCESS", "THREAD", "NAME")) {
      for (Deadlock.Member member : deadlock.members()) {
        member
            .holds()
            .forEach(
                (name, who) ->
                    table.add(who.id(), Cells.process(who), Cells.of(who.thread()), name));
      }
    }
    out.println();
  }
}
