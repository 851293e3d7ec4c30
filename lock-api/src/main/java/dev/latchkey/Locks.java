package dev.latchkey;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.config.Connector;
import dev.latchkey.internal.config.Options;
import dev.latchkey.internal.config.Source;
import dev.latchkey.spi.StoreSettings;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens {@link LockClient}s.
 *
 * <pre>{@code
 * try (LockClient locks = Locks.connect("redis://localhost:6379");
 *     LockHandle held = locks.lock("sku:1001").acquire(Duration.ofSeconds(10))) {
 *   stock.deduct(1001, held.fencingToken());
 * }
 * }</pre>
 */
public final class Locks {
  private Locks() {}

  /** Connects to the store at a URL, and throws as {@link Builder#build} does. */
  public static LockClient connect(String url) {
    return builder().url(url).build();
  }

  /** Returns a builder, for settings that a URL cannot carry. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Settings for a client. One that is set here wins over the URL's option of the same name. A
   * value out of range is refused at once with {@link IllegalArgumentException}. Not thread-safe.
   */
  public static final class Builder {
    private final Options options = new Options();
    private final Set<Guarantee> required = EnumSet.noneOf(Guarantee.class);
    private @Nullable Supplier<Source> store;
    private @Nullable Supplier<Source> older;
    private Supplier<Credentials> credentials = Source.fixed(null, null);

    private Builder() {}

    /** Sets the store by its URL, in place of any earlier {@code url} or {@link #store}. */
    public Builder url(String url) {
      requireNonNull(url, "url");
      store = () -> Source.of(url, credentials);
      return this;
    }

    /**
     * Sets the store by a provider's typed settings, which may wrap the application's own client.
     */
    public Builder store(StoreSettings settings) {
      requireNonNull(settings, "settings");
      store = () -> Source.of(settings);
      return this;
    }

    /**
     * Holds every lock in an older store too, so that a fleet can move from it with no downtime.
     * Give the URL as the fleet uses it today: its namespace is its own, unless {@link #namespace}
     * is set.
     */
    public Builder bridgeFrom(String url) {
      requireNonNull(url, "url");
      older = () -> Source.of(url);
      return this;
    }

    /** Like {@link #bridgeFrom(String)}, with a provider's typed settings. */
    public Builder bridgeFrom(StoreSettings settings) {
      requireNonNull(settings, "settings");
      older = () -> Source.of(settings);
      return this;
    }

    /**
     * Sets what keeps these locks apart from others in the store: up to 64 of {@code A-Z a-z 0-9 .
     * _ -}. The default is {@code latchkey}. An empty one shares keys with other libraries'
     * clients.
     */
    public Builder namespace(String namespace) {
      options.namespace(namespace);
      return this;
    }

    /**
     * Sets how long a lock outlives a dead holder, and so how long an outage a live one survives:
     * from 100 ms to a day, 30 s by default. It does not limit how long a lock may be held.
     */
    public Builder lease(Duration lease) {
      options.lease(lease);
      return this;
    }

    /**
     * Sets how long one call to the store may take: from 100 ms to a day. The default is a third of
     * the lease, but from 2 s to 5 s.
     */
    public Builder storeTimeout(Duration storeTimeout) {
      options.storeTimeout(storeTimeout);
      return this;
    }

    /** Sets how long {@link LockClient#close} waits for holders: up to a day, 5 s by default. */
    public Builder closeGrace(Duration closeGrace) {
      options.closeGrace(closeGrace);
      return this;
    }

    /**
     * Lets this client keep a plain lock for up to this long after releasing it, so that its next
     * acquire needs no call to the store: from zero, the default, to a day.
     *
     * <p>Meanwhile another client's {@code tryLock()} finds the lock busy. A client that waits gets
     * it within a few round trips on a store that wakes waiters, and otherwise within this time.
     */
    public Builder retain(Duration longest) {
      options.retain(longest);
      return this;
    }

    /**
     * Sets how many acquire calls may be under way at once: at least 1, and 50,000 by default. One
     * more fails at once with {@link LockUnavailableException}. Re-entries do not count.
     */
    public Builder maxWaiters(int maxWaiters) {
      options.maxWaiters(maxWaiters);
      return this;
    }

    /** Sets a label of up to 64 characters that operators see beside this client's holds. */
    public Builder owner(String owner) {
      options.owner(owner);
      return this;
    }

    /** Sets the credentials for {@link #url}. A null leaves the URL's own in place. */
    public Builder credentials(@Nullable String user, @Nullable String password) {
      return credentials(Source.fixed(user, password));
    }

    /**
     * Sets credentials for {@link #url} that change, such as Vault's or an IAM token. The supplier
     * is called by {@link #build}, and again for new logins, on a thread where it may block. If it
     * then throws, or takes over a second, that login uses its last answer.
     */
    public Builder credentials(Supplier<Credentials> supplier) {
      credentials = requireNonNull(supplier, "supplier");
      return this;
    }

    /**
     * Sets whether {@link #build} succeeds while the store is down, as {@code connect=lazy} does.
     * The client then keeps trying to connect. Until it has, calls fail as in an outage and {@link
     * LockClient#guarantees} is empty. Nothing is granted before {@link #require} is satisfied.
     */
    public Builder connectLazily(boolean lazily) {
      options.lazy(lazily);
      return this;
    }

    /** Sets what to do about a deadlock: {@link DeadlockPolicy#REPORT} by default. */
    public Builder deadlocks(DeadlockPolicy policy) {
      options.deadlocks(policy);
      return this;
    }

    /**
     * Sets whether the client serves only {@link LockClient#admin}, as a tool for operators does.
     * It then creates no table, container or key, and upgrades no schema. Asking it for a lock or a
     * claim throws {@link IllegalStateException}. If the store lacks its table or container, {@link
     * #build} throws a {@link LockUnavailableException} that says so.
     */
    public Builder adminOnly(boolean adminOnly) {
      options.adminOnly(adminOnly);
      return this;
    }

    /** Adds a listener. */
    public Builder listener(LockListener listener) {
      options.listener(listener);
      return this;
    }

    /**
     * Logs a warning, and tells the listeners, when a hold lasts this long. The warning has the
     * stack that took the lock, so each acquire then pays for capturing one.
     */
    public Builder warnAfter(Duration held) {
      options.warnAfter(held);
      return this;
    }

    /** Adds guarantees without which {@link #build} refuses the store. */
    public Builder require(Guarantee... guarantees) {
      required.addAll(List.of(guarantees));
      return this;
    }

    /**
     * Connects. Each store gets 10 s to answer, or twice the store timeout if that is longer. A
     * {@linkplain #connectLazily lazy} client waits for one store timeout, and throws only for what
     * it learns in that time.
     *
     * @throws IllegalArgumentException if a URL is wrong, or no provider for it is installed
     * @throws LockUnavailableException if a store is unreachable or refuses the client
     * @throws IllegalStateException if no store is set, or it lacks a {@linkplain #require
     *     required} guarantee
     */
    public LockClient build() {
      if (store == null) {
        throw new IllegalStateException("Say which store to use, with url(...) or store(...)");
      }
      return Connector.connect(store.get(), older == null ? null : older.get(), options, required);
    }
  }
}
