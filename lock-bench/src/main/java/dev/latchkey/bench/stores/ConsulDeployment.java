package dev.latchkey.bench.stores;

import com.google.gson.JsonParser;
import dev.latchkey.servers.ConsulServer;
import java.util.List;

/** One Consul server, which syncs each write, with a plain session lock as the peer. */
final class ConsulDeployment extends Deployment {
  private final ConsulServer server;

  ConsulDeployment() {
    this(new ConsulServer());
  }

  private ConsulDeployment(ConsulServer server) {
    super(List.of(server));
    this.server = server;
  }

  @Override
  public String url(List<Integer> ports) {
    return "consul://" + addresses(ports);
  }

  @Override
  public long entryCount() {
    String keys = server.http("GET", "/v1/kv/?keys", "");
    return keys.isEmpty() ? 0 : JsonParser.parseString(keys).getAsJsonArray().size();
  }

  @Override
  List<Contender> others() {
    return List.of(
        Contender.peer(
            "session-lock",
            "A plain session lock",
            ports -> new Connected(new ConsulLocks(addresses(ports))::sessionLock, () -> {})),
        Contender.floor(
            "`PUT`, `DELETE`",
            ports -> new Connected(new ConsulLocks(addresses(ports))::floor, () -> {})));
  }
}
