package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockAdmin;
import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.cli.internal.common.Store;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An admin-only client that connects on first use, or once a store that was unused has a table. */
final class Connection implements AutoCloseable {
  private final Store store;
  private final Consumer<String> warn;
  private @Nullable LockClient client;

  Connection(Store store, Consumer<String> warn) {
    this.store = store;
    this.warn = warn;
  }

  LockAdmin admin() {
    if (client == null) {
      try {
        client = store.client().adminOnly(true).build();
      } catch (LockUnavailableException e) {
        // The other store of a bridge may have locks, which an empty answer would hide.
        StoreRefusedException unused =
            Failures.find(e, StoreRefusedException.class)
                .filter(refusal -> refusal.isNotSetUp() && store.bridgeFrom().isEmpty())
                .orElseThrow(() -> e);
        warn.accept(store + ": " + unused.getMessage());
        return new UnusedStore();
      }
    }
    return client.admin();
  }

  @Override
  public void close() {
    if (client != null) {
      client.close();
    }
  }
}
