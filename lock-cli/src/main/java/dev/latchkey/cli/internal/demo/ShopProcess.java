package dev.latchkey.cli.internal.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.Jvm;
import dev.latchkey.cli.internal.common.Signal;
import dev.latchkey.cli.internal.common.Store;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Scanner;

/** The demo's end of the pipes to one {@link Shop} JVM. */
final class ShopProcess {
  private static final Duration EXIT_LIMIT = Duration.ofSeconds(5);

  private final Process process;
  private final Scanner fromShop;
  private final PrintWriter toShop;

  ShopProcess(Store store, String lockName) {
    var builder =
        new ProcessBuilder(Jvm.command(Shop.class, lockName))
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    // Unlike its arguments, a process's environment is hidden from other users.
    builder.environment().put(Store.URL_VARIABLE, store.url());
    builder.environment().put(Store.BRIDGE_VARIABLE, store.bridgeFrom().orElse(""));
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // A shop ends when its input does, unless it is frozen at that moment.
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    fromShop = new Scanner(process.getInputStream(), UTF_8);
    toShop = new PrintWriter(process.getOutputStream(), true, UTF_8);
  }

  /**
   * Gives an order, serves the buyers from the warehouse until it is done, and returns its result.
   */
  String tell(Shop.Order order, Warehouse warehouse) {
    toShop.println(order);
    while (fromShop.hasNextLine()) {
      String[] words = fromShop.nextLine().split(" ", 3);
      long answer = 0;
      switch (Shop.Message.valueOf(words[0])) {
        case ENTER -> answer = warehouse.enter(Long.parseLong(words[1]));
        case SELL -> warehouse.sell(Long.parseLong(words[1]), Long.parseLong(words[2]));
        case LEAVE -> warehouse.leave();
        case FAILED -> throw new CommandFailure(Integer.parseInt(words[1]), words[2]);
        case DONE -> {
          return words[1];
        }
      }
      toShop.println(answer);
    }
    throw new CommandFailure(ExitCode.FAILED, "The buyers' JVM " + process.pid() + " ended early");
  }

  void signal(Signal signal) {
    signal.send(process.toHandle());
  }

  void dismiss() {
    toShop.close();
  }

  void awaitExit() {
    process.onExit().completeOnTimeout(process, EXIT_LIMIT.toMillis(), MILLISECONDS).join();
    process.destroyForcibly();
  }
}
