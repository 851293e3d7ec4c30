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

/** {@code latchkey revoke}: ends one hold, and can never hit the next. */
@Command(
    name = "revoke",
    header = "Ends one hold of a lock.",
    description = {
      "The lock is free at once, but its holder finds out only at its next renewal. Until then,"
          + " only the fencing token protects the resource. Exits with 1 if there is no such hold."
    },
    footer = {
      "",
      "Examples:",
      "  latchkey inspect sku:1001",
      "  latchkey revoke sku:1001 --holder ID"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class RevokeCommand extends AdminCommand {
  @Parameters(paramLabel = "NAME", description = "The lock.")
  private String name;

  @Option(
      names = "--holder",
      required = true,
      paramLabel = "ID",
      description = "The hold's id, as inspect shows it.")
  private String holder;

  @Override
  int run(Supplier<LockAdmin> store, PrintWriter out) {
    boolean revoked = store.get().revoke(name, holder);
    if (json) {
      Json.print(
          new Fields().with("name", name).with("holder", holder).with("revoked", revoked), out);
    } else if (revoked) {
      out.println(
          "Revoked the hold " + Printable.quote(holder) + " of " + Printable.quote(name) + ".");
    }
    if (!revoked) {
      throw new CommandFailure(
          ExitCode.FAILED,
          Printable.quote(name)
              + " has no holder "
              + Printable.quote(holder)
              + " now, so nothing was revoked");
    }
    return ExitCode.OK;
  }
}
