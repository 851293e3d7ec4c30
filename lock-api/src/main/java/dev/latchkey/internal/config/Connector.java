package dev.latchkey.internal.config;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.internal.bridge.BridgeStore;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.internal.client.Settings;
import dev.latchkey.internal.engine.EngineClient;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.LockStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Opens a client, or leaves nothing open. */
public final class Connector {
  private Connector() {}

  /** Opens the store, bridged from {@code older} if there is one, and checks its guarantees. */
  public static LockClient connect(
      Source source, @Nullable Source older, Options options, Set<Guarantee> required) {
    Settings settings = options.resolve(source.url());
    Settings olderSettings = older == null ? settings : options.resolve(older.url());
    if (older != null
        && isSameStore(source, older)
        && settings.namespace().equals(olderSettings.namespace())) {
      throw new IllegalArgumentException("A bridge needs two stores, but both are " + source);
    }
    Loop loop = Loop.start(source.time().get());
    Context context = new Context(settings, loop);
    List<LockStore> opened = new ArrayList<>();
    try {
      LockStore store = source.opener().open(context);
      opened.add(store);
      String name = source.toString();
      if (older != null) {
        LockStore olderStore = older.opener().open(context.with(olderSettings));
        opened.add(olderStore);
        store = BridgeStore.open(context, olderStore, store);
        name += " (bridged from " + older + ")";
      }
      checkGuarantees(store, name, required);
      return new EngineClient(new OpenStore(context, store, name));
    } catch (RuntimeException | Error e) {
      try {
        opened.forEach(LockStore::close);
      } finally {
        loop.stop();
      }
      throw e;
    }
  }

  // Such a client would wait for itself for ever. Aliases of one server cannot be told from here.
  private static boolean isSameStore(Source one, Source other) {
    return one.opener().equals(other.opener())
        || (one.url().isPresent() && one.toString().equals(other.toString()));
  }

  private static void checkGuarantees(LockStore store, String name, Set<Guarantee> required) {
    Set<Guarantee> missing = new TreeSet<>(required);
    missing.removeAll(store.guarantees());
    if (!missing.isEmpty()) {
      throw new IllegalStateException(
          "Required "
              + missing
              + ", but "
              + name
              + ", as configured, gives only "
              + new TreeSet<>(store.guarantees()));
    }
  }
}
