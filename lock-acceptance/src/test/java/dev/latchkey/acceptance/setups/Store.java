package dev.latchkey.acceptance.setups;

import dev.latchkey.servers.AzuriteServer;
import dev.latchkey.servers.ConsulServer;
import dev.latchkey.servers.DynaliteServer;
import dev.latchkey.servers.EtcdServer;
import dev.latchkey.servers.HsqlServer;
import dev.latchkey.servers.MongoServer;
import dev.latchkey.servers.MySqlServer;
import dev.latchkey.servers.PostgresServer;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.SingleServer;
import dev.latchkey.servers.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Each provider on one server, for the tests that all must pass. */
public enum Store {
  REDIS(() -> guarded(new RedisServer()), Address.LIST),
  ZOOKEEPER(() -> guarded(new ZooKeeperServer())),
  ETCD(() -> guarded(new EtcdServer())),
  CONSUL(() -> guarded(new ConsulServer())),
  POSTGRESQL(() -> guarded(new PostgresServer())),
  MARIADB(() -> guarded(new MySqlServer())),
  HSQLDB(() -> guarded(new HsqlServer()), Address.LIST, Address.SHARED_NAME),
  MONGODB(() -> guarded(new MongoServer().withReplication())),
  DYNAMODB(DynaliteServer::new, Address.LIST, Address.SHARED_NAME),
  AZURE_BLOB(AzuriteServer::new, Address.LIST, Address.SHARED_NAME, Address.UNDERSCORE);

  /** Nothing listens at 127.0.0.2, and a frozen server at 127.0.0.3. */
  enum Address {
    IPV6("[::1]:PORT"),
    NAME("store.test:PORT"),
    UNDERSCORE("my_store.test:PORT"),
    /** Stands for those two addresses, and then the server's. */
    SHARED_NAME("several.test:PORT"),
    LIST("127.0.0.2:PORT,127.0.0.3:PORT,gone.test:PORT,127.0.0.1:PORT");

    final String form;

    Address(String form) {
      this.form = form;
    }
  }

  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final String PASSWORD = "bWFkZVVw";

  /** The forms that it takes. Its page says why it lacks the others. */
  final List<Address> addresses;

  private final Supplier<SingleServer<?>> servers;

  Store(Supplier<SingleServer<?>> servers, Address... lacking) {
    this.servers = servers;
    this.addresses =
        Stream.of(Address.values()).filter(each -> !List.of(lacking).contains(each)).toList();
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
    return servers.get();
  }

  private static SingleServer<?> guarded(SingleServer<?> server) {
    return server.withPassword(PASSWORD);
  }

  static String withOptions(String url, String options) {
    return url + (url.contains("?") ? "&" : "?") + options;
  }
}
