package dev.latchkey.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.zookeeper.server.ServerConfig;
import org.apache.zookeeper.server.ZooKeeperServerMain;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/**
 * ZooKeeper's own entry points log why they failed, to a logger that may be silent. This prints it.
 */
final class ZooKeeperProcess {
  /** In the server's folder, which is its working directory. */
  static final String PID_FILE = "server.pid";

  private ZooKeeperProcess() {}

  public static void main(String[] arguments) throws Exception {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              failure.printStackTrace(System.err);
              Runtime.getRuntime().halt(1);
            });
    Files.writeString(Path.of(PID_FILE), Long.toString(ProcessHandle.current().pid()));
    var settings = new QuorumPeerConfig();
    settings.parse(arguments[0]);
    if (settings.isDistributed()) {
      new QuorumPeerMain().runFromConfig(settings);
    } else {
      var standalone = new ServerConfig();
      standalone.readFrom(settings);
      new ZooKeeperServerMain().runFromConfig(standalone);
    }
  }
}
