package dev.latchkey.bench.stores;

import dev.latchkey.servers.MySqlServer;
import java.util.List;

/** MariaDB, which syncs each commit. */
final class MariaDbDeployment extends Deployment {
  private final MySqlServer server;

  MariaDbDeployment() {
    this(new MySqlServer());
  }

  private MariaDbDeployment(MySqlServer server) {
    super(List.of(server));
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
