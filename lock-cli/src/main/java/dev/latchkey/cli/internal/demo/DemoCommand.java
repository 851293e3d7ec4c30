package dev.latchkey.cli.internal.demo;

import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.Store;
import dev.latchkey.cli.internal.common.StoreOptions;
import dev.latchkey.servers.EmbeddedZooKeeper;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** {@code latchkey demo}: finds or starts a store, and plays the {@link Demo} on it. */
@Command(
    name = "demo",
    header = "Shows a flash sale oversell without the lock, and not with it.",
    description = {
      "100 buyers in 4 JVMs race for 30 items. Then a holder is frozen past its lease, and its"
          + " late write is refused. Without a URL, this starts a ZooKeeper server of its own."
          + " The exit code is 0 only if the lock never failed."
    },
    footer = {"", "Examples:", "  latchkey demo", "  latchkey demo --url redis://localhost:6379"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class DemoCommand implements Callable<Integer> {
  @ParentCommand private StoreOptions latchkey;
  @Spec private CommandSpec spec;

  @Override
  public Integer call() {
    Optional<Store> given = latchkey.givenStore();
    if (given.isPresent()) {
      play(given.get(), "");
    } else {
      try (var zooKeeper = EmbeddedZooKeeper.start()) {
        play(new Store(zooKeeper.url(), Optional.empty()), " (a real server, embedded)");
      }
    }
    return ExitCode.OK;
  }

  private void play(Store store, String remark) {
    try (var demo = new Demo(store, spec.commandLine().getOut())) {
      demo.play(store + remark);
    }
  }
}
