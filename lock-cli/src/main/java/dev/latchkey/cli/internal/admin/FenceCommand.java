package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockAdmin;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import java.util.OptionalLong;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code latchkey fence}. */
@Command(
    name = "fence",
    header = "Shows the largest token that a fence guard has recorded.",
    description = {
      "Give --url the database or the Redis that has the guarded data, which need not be the store"
          + " of the locks. A write with a smaller token is refused as stale."
    },
    footer = {
      "",
      "Examples:",
      "  latchkey fence sku:1001",
      "  latchkey fence sku:1001 --url jdbc:postgresql://localhost/shop --json"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class FenceCommand extends AdminCommand {
  @Parameters(
      paramLabel = "RESOURCE",
      description =
          "What the guard was given: usually the lock's name, and on Redis the data's key.")
  private String resource;

  @Override
  int run(Supplier<LockAdmin> store, PrintWriter out) {
    OptionalLong token = store.get().fenceToken(resource);
    if (json) {
      Json.print(new Fields().with("resource", resource).with("token", token), out);
    } else {
      String recorded = token.isPresent() ? "the token " + token.getAsLong() : "no token";
      out.println("The fence of " + Printable.quote(resource) + " has " + recorded + ".");
    }
    return ExitCode.OK;
  }
}
