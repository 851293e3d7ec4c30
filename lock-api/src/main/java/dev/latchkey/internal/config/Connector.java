package dev.latchkey.internal.config;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.internal.bridge.BridgeStore;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.internal.client.Settings;
import dev.latchkey.internal.engine.EngineClient;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.LockStore;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Opens a client, or leaves nothing open. */
public final class Connector {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  private final Source source;
  private final @Nullable Source older;
  private final Settings olderSettings;
  private final Set<Guarantee> required;
  private final String name;
  private final Context context;

  private Connector(
      Source source, @Nullable Source older, Options options, Set<Guarantee> required) {
    Settings settings = options.resolve(source.url());
    this.source = source;
    this.older = older;
    this.olderSettings = older == null ? settings : options.resolve(older.url());
    this.required = Set.copyOf(required);
    this.name = source + (older == null ? "" : " (bridged from " + older + ")");
    this.context =
        new Context(settings, Loop.start(source.time().get())).withAdminOnly(options.isAdminOnly());
  }

  /** Opens the store, bridged from {@code older} if there is one, and checks its guarantees. */
  public static LockClient connect(
      Source source, @Nullable Source older, Options options, Set<Guarantee> required) {
    boolean lazy = options.isLazy(source.url());
    return new Connector(source, older, options, required).connect(lazy);
  }

  private LockClient connect(boolean lazy) {
    try {
      LockStore store =
          lazy
              ? LazyStore.open(
                  () -> open(Context::withShortConnectTimeout),
                  () -> open(UnaryOperator.identity()),
                  context)
              : open(UnaryOperator.identity());
      return new EngineClient(new OpenStore(context, store, name));
    } catch (RuntimeException | Error e) {
      context.loop().stop();
      throw e;
    }
  }

  private LockStore open(UnaryOperator<Context> adjust) {
    List<LockStore> opened = new ArrayList<>();
    try {
      LockStore store = source.opener().open(adjust.apply(context));
      opened.add(store);
      if (older != null) {
        LockStore olderStore = older.opener().open(adjust.apply(context.with(olderSettings)));
        opened.add(olderStore);
        // Such a client would wait for itself for ever.
        if (!context.isAdminOnly()
            && looksLike(older)
            && BridgeStore.areOneStore(context, olderStore, store)) {
          throw new IllegalArgumentException("A bridge needs two stores, but both are " + source);
        }
        store = BridgeStore.open(context, olderStore, store);
        opened = List.of(store);
      }
      Set<Guarantee> given = new TreeSet<>(store.guarantees());
      check(given);
      LOG.log(
          Level.INFO,
          () ->
              "Connected to %s: namespace '%s', lease %s, guarantees %s"
                  .formatted(name, context.namespace(), Durations.format(context.lease()), given));
      return store;
    } catch (LinkageError e) {
      opened.forEach(LockStore::close);
      throw new IllegalStateException(
          "Cannot open "
              + name
              + " with the drivers on the class path: "
              + e
              + ". The store's page in the manual has the versions that work, and dev.latchkey:lock-bom sets them",
          e);
    } catch (RuntimeException | Error e) {
      opened.forEach(LockStore::close);
      throw e;
    }
  }

  // Options can still tell them apart, as currentSchema does. Aliases of one server pass unseen.
  private boolean looksLike(Source other) {
    return context.namespace().equals(olderSettings.namespace())
        && (source.opener().equals(other.opener())
            || (source.url().isPresent() && source.toString().equals(other.toString())));
  }

  private void check(Set<Guarantee> given) {
    Set<Guarantee> missing = new TreeSet<>(required);
    missing.removeAll(given);
    if (!missing.isEmpty()) {
      throw new IllegalStateException(
          "Required " + missing + ", but " + name + ", as configured, gives only " + given);
    }
  }
}
