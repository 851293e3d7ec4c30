package dev.latchkey.cli.internal.admin;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockAdmin;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code latchkey claims}: prints claims as the store yields them, in constant memory. */
@Command(
    name = "claims",
    header = "Lists the claims in force, such as those of run --once-per.",
    footer = {
      "",
      "Examples:",
      "  latchkey claims",
      "  latchkey claims report: --json | jq -r '.[] | .name + \" \" + .until'"
    })
public final class ClaimsCommand extends AdminCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "PREFIX",
      description = "Only names that start with this text.")
  private String prefix = "";

  @Override
  int run(Supplier<LockAdmin> store, PrintWriter out) {
    Iterator<ClaimInfo> claims = whileRead(store.get().listClaims(prefix), out);
    if (json) {
      Json.printArray(claims, Fields::of, out);
    } else if (claims.hasNext()) {
      printTable(claims, out);
    } else {
      out.println(
          prefix.isEmpty()
              ? "No name is claimed."
              : "No claimed name starts with " + Printable.quote(prefix) + ".");
    }
    return ExitCode.OK;
  }

  private static void printTable(Iterator<ClaimInfo> claims, PrintWriter out) {
    try (var table = new Table(out, "ID", "PROCESS", "THREAD", "SINCE", "UNTIL", "OWNER", "NAME")) {
      claims.forEachRemaining(
          claim ->
              table.add(
                  claim.id(),
                  Cells.process(claim),
                  Cells.of(claim.thread()),
                  Cells.time(claim.since()),
                  Cells.time(claim.until()),
                  Cells.of(claim.owner()),
                  claim.name()));
    }
  }
}
