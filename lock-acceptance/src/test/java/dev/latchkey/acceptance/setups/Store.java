package dev.latchkey.acceptance.setups;

import dev.latchkey.servers.EtcdServer;
import dev.latchkey.servers.MySqlServer;
import dev.latchkey.servers.PostgresServer;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.SingleServer;
import dev.latchkey.servers.ZooKeeperServer;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Each provider on one server that demands a password, for the tests that all must pass. */
public enum Store {
  REDIS(RedisServer::new, false),
  ZOOKEEPER(ZooKeeperServer::new, true),
  ETCD(EtcdServer::new, true),
  POSTGRESQL(PostgresServer::new, true),
  MARIADB(MySqlServer::new, true);

  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final String PASSWORD = "bWFkZVVw";

  /** Whether its URL may list several servers. */
  final boolean takesLists;

  private final Supplier<SingleServer<?>> servers;

  Store(Supplier<SingleServer<?>> servers, boolean takesLists) {
    this.servers = servers;
    this.takesLists = takesLists;
  }

  /** Returns those whose servers {@code scripts/test} could get. Under CI that is all of them. */
  static Stream<Store> installed() {
    return Stream.of(values()).filter(Store::isInstalled);
  }

  public boolean isInstalled() {
    return !Boolean.getBoolean("without." + name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  /** Returns a server that is not yet started. */
  public SingleServer<?> newServer() {
    return servers.get().withPassword(PASSWORD);
  }

  static String withOptions(String url, String options) {
    return url + (url.contains("?") ? "&" : "?") + options;
  }
}
