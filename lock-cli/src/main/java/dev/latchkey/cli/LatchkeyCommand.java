package dev.latchkey.cli;

import dev.latchkey.cli.internal.admin.ClaimsCommand;
import dev.latchkey.cli.internal.admin.ClearClaimCommand;
import dev.latchkey.cli.internal.admin.DeadlocksCommand;
import dev.latchkey.cli.internal.admin.FenceCommand;
import dev.latchkey.cli.internal.admin.InspectCommand;
import dev.latchkey.cli.internal.admin.ListCommand;
import dev.latchkey.cli.internal.admin.RevokeCommand;
import dev.latchkey.cli.internal.admin.TopCommand;
import dev.latchkey.cli.internal.common.StoreOptions;
import dev.latchkey.cli.internal.compare.CompareCommand;
import dev.latchkey.cli.internal.demo.DemoCommand;
import dev.latchkey.cli.internal.run.RunCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root command: its subcommands and the options that they share. */
@Command(
    name = "latchkey",
    description =
        "Distributed locks on Redis, ZooKeeper, etcd, Consul, SQL, MongoDB, DynamoDB and Azure Blob Storage.",
    synopsisSubcommandLabel = "COMMAND",
    versionProvider = LatchkeyCommand.Version.class,
    subcommands = {
      DemoCommand.class,
      RunCommand.class,
      ListCommand.class,
      InspectCommand.class,
      TopCommand.class,
      DeadlocksCommand.class,
      RevokeCommand.class,
      ClaimsCommand.class,
      ClearClaimCommand.class,
      FenceCommand.class,
      CompareCommand.class
    },
    footer = {
      "",
      "Examples:",
      "  latchkey demo",
      "  export LATCHKEY_URL=redis://localhost:6379",
      "  latchkey run backup --wait 5m -- ./backup.sh",
      "  latchkey list sku:",
      "",
      "Exit codes: 2 usage, 69 store unavailable, 70 lock lost, 75 busy or claimed."
    })
final class LatchkeyCommand extends StoreOptions {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Shows the version.")
  boolean version;

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"latchkey " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
