package dev.latchkey.bench.stores;

import dev.latchkey.servers.PostgresServer;
import java.util.List;

/** PostgreSQL. */
final class PostgresDeployment extends SqlDeployment {

  private final PostgresServer server;

  PostgresDeployment() {
    // Room for every contender's pools, and PostgreSQL's own default for the buffers.
    this(new PostgresServer().withArguments("--max_connections=600", "--shared_buffers=128MB"));
  }

  private PostgresDeployment(PostgresServer server) {
    super(server, "timestamp");
    this.server = server;
  }

  @Override
  public String url(List<Integer> ports) {
    return server.urlAt(ports.get(0));
  }

  @Override
  public long entryCount() {
    return Rows.count(server.url(), "SELECT relid::regclass::text FROM pg_stat_user_tables");
  }
}
