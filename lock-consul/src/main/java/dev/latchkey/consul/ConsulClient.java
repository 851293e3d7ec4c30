package dev.latchkey.consul;

import dev.latchkey.internal.session.SessionLockStore;
import dev.latchkey.internal.support.StoreLifecycle;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a client's sessions share, and the one of them that is in use. */
final class ConsulClient {
  final StoreContext context;
  final Layout layout;
  final Agents agents;
  final Transactions transactions;
  final Sessions sessions;
  final Claims claims;
  private @Nullable ConsulDriver current;

  ConsulClient(StoreUrl url, boolean tls, StoreContext context, Supplier<Http> http) {
    if (context.lease().compareTo(ConsulSession.LONGEST_LEASE) > 0) {
      throw new IllegalArgumentException(
          "On Consul the lease is at most 60s, its longest lock delay, not "
              + Durations.format(context.lease()));
    }
    String node = url.option("node").orElse("latchkey");
    if (node.isEmpty()) {
      throw new IllegalArgumentException("The option node is empty");
    }
    boolean mayRegister = url.flag("create").orElse(true) && !context.isAdminOnly();
    this.context = context;
    this.layout = new Layout(url.path(), context.namespace());
    this.agents = new Agents(url, tls, context, http);
    this.transactions = new Transactions(agents, layout, context);
    this.sessions = new Sessions(agents, node, mayRegister, context.clientId());
    this.claims = new Claims(layout, agents, transactions, sessions, context);
  }

  /** Connects. Asks for {@code http} only once the settings have been checked. */
  static LockStore open(StoreUrl url, boolean tls, StoreContext context, Supplier<Http> http) {
    ConsulClient client = new ConsulClient(url, tls, context, http);
    StoreLifecycle.connect(url.toString(), context, client::probe, client::close);
    return new SessionLockStore(client::driver, client::close);
  }

  private CompletionStage<?> probe() {
    return context.isAdminOnly() ? driver().readOffset() : driver().session.commit();
  }

  private synchronized ConsulDriver driver() {
    if (current == null || current.session.hasEnded()) {
      current = new ConsulDriver(this);
    }
    return current;
  }

  private void close() {
    StoreLifecycle.awaitBriefly(driver().close(), context);
    agents.close();
  }
}
