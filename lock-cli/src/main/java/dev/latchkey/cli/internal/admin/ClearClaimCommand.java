package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockAdmin;
import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code latchkey clear-claim}: ends one claim, and can never hit the next. */
@Command(
    name = "clear-claim",
    header = "Ends one claim early, so that its job can run again.",
    description = {
      "Whoever took the claim is not told, and may still be at work. Exits with 1 if there is no"
          + " such claim."
    },
    footer = {"", "Examples:", "  latchkey claims backup", "  latchkey clear-claim backup --id ID"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ClearClaimCommand extends AdminCommand {
  @Parameters(paramLabel = "NAME", description = "The claimed name.")
  private String name;

  @Option(
      names = "--id",
      required = true,
      paramLabel = "ID",
      description = "The claim's id, as claims and inspect show it.")
  private String id;

  @Override
  int run(Supplier<LockAdmin> store, PrintWriter out) {
    boolean cleared = store.get().clearClaim(name, id.strip());
    String claim = "claim " + Printable.quote(id) + " on " + Printable.quote(name);
    if (json) {
      Json.print(new Fields().with("name", name).with("id", id).with("cleared", cleared), out);
    } else if (cleared) {
      out.println("Cleared the " + claim + ".");
    }
    if (!cleared) {
      throw new CommandFailure(
          ExitCode.FAILED, "There is no " + claim + " now, so nothing was cleared");
    }
    return ExitCode.OK;
  }
}
