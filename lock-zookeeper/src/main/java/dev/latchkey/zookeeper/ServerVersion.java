package dev.latchkey.zookeeper;

import dev.latchkey.internal.support.Stages;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.X509Exception;

/**
 * Asks servers for their versions. A session cannot, but the text command {@code srvr} needs no
 * login, and is the one that servers allow by default.
 */
final class ServerVersion {
  private static final Pattern VERSION = Pattern.compile("Zookeeper version: ([\\d.]+)");

  private ServerVersion() {}

  /** Names each version that the servers run, leaving out those that do not answer. */
  static CompletionStage<Optional<String>> ask(
      List<InetSocketAddress> servers, ZKClientConfig config, Duration timeout) {
    return Stages.all(
            servers.stream()
                .map(
                    server ->
                        CompletableFuture.supplyAsync(
                            () -> srvr(server, config, timeout), ServerVersion::startThread)))
        .thenApply(
            answers ->
                VERSION
                    .matcher(String.join("\n", answers))
                    .results()
                    .map(found -> "ZooKeeper " + found.group(1))
                    .distinct()
                    .sorted()
                    .reduce((some, another) -> some + ", " + another));
  }

  private static String srvr(InetSocketAddress server, ZKClientConfig config, Duration timeout) {
    try {
      return FourLetterWordMain.send4LetterWord(
          server.getHostString(), server.getPort(), "srvr", config, (int) timeout.toMillis());
    } catch (IOException | X509Exception down) {
      return "";
    }
  }

  private static void startThread(Runnable task) {
    Thread thread = new Thread(task, "latchkey-zookeeper-version");
    thread.setDaemon(true);
    thread.start();
  }
}
