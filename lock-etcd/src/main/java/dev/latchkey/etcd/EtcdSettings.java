package dev.latchkey.etcd;

import static java.util.Objects.requireNonNull;

import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import io.etcd.jetcd.Client;
import java.util.Optional;

/** Settings for {@code Locks.builder().store(...)}. */
public final class EtcdSettings implements StoreSettings {
  private final Client client;

  private EtcdSettings(Client client) {
    this.client = client;
  }

  /**
   * Keeps locks through the application's own client, inside its namespace, on a lease of their
   * own.
   *
   * @param client a client that Latchkey never closes
   */
  public static EtcdSettings of(Client client) {
    return new EtcdSettings(requireNonNull(client, "client"));
  }

  @Override
  public LockStore open(StoreContext context) {
    return EtcdDriver.open(
        "etcd", client, new Layout("", context.namespace()), context, Optional.empty());
  }
}
