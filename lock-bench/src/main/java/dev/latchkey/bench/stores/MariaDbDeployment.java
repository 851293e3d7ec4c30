package dev.latchkey.bench.stores;

import dev.latchkey.servers.MySqlServer;
import java.util.List;

/** MariaDB. */
final class MariaDbDeployment extends SqlDeployment {
  private final MySqlServer server;

  MariaDbDeployment() {
    this(new MySqlServer().withArguments("--max-connections=1500"));
  }

  private MariaDbDeployment(MySqlServer server) {
    super(server, "datetime(6)");
    this.server = server;
  }

  @Override
  public String url(List<Integer> ports) {
    return server.urlAt(ports.get(0));
  }

  @Override
  public long entryCount() {
    return Rows.count(server.url(), "SHOW TABLES");
  }
}
