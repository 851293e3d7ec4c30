package dev.latchkey.spring.internal.config;

import dev.latchkey.DeadlockPolicy;
import dev.latchkey.Guarantee;
import dev.latchkey.Locks;
import dev.latchkey.spi.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code latchkey}. Durations are text, so that they are read as in a store's
 * URL: Boot would take a bare {@code 30} for milliseconds.
 *
 * @param url The lock store, such as redis://localhost:6379, zookeeper://host:2181,
 *     etcd://host:2379, a JDBC URL or memory:test.
 * @param use The application's own connection to keep the locks on, in place of a URL.
 * @param create Whether Latchkey may create and upgrade its tables or collection.
 * @param bridgeFrom URL of the store being left. Each lock is then held in both stores.
 * @param namespace Prefix that keeps these locks apart from others in the store. Overrides the URL.
 * @param lease How long a dead process keeps its locks. Overrides the URL.
 * @param storeTimeout Longest wait for one answer from the store. Overrides the URL.
 * @param closeGrace How long shutdown waits for holders to finish. Overrides the URL.
 * @param retain How long a plain lock may be kept after its release. Overrides the URL.
 * @param maxWaiters How many acquire calls may be under way at once. Overrides the URL.
 * @param connect Whether the application may start while the store is down. Overrides the URL.
 * @param deadlocks What to do about a cycle of waits. Overrides the URL.
 * @param owner Label that operators see on this process's locks. Defaults to
 *     spring.application.name.
 * @param username User for the store. Overrides the URL.
 * @param password Password for the store. Overrides the URL.
 * @param warnAfter Reports a hold that lasts longer than this, with the stack that took it.
 * @param require Guarantees without which the application refuses to start.
 * @param defaultWait How long a Locked method waits, unless its annotation says otherwise.
 * @param staleReads What to do when a Locked method is entered with data that was read before its
 *     lock was taken.
 * @param tracing The Micrometer observations.
 * @param metrics The Micrometer meters.
 */
@ConfigurationProperties(prefix = "latchkey", ignoreUnknownFields = false)
public record LatchkeyProperties(
    @Nullable String url,
    @Nullable Use use,
    @DefaultValue("true") boolean create,
    @Nullable String bridgeFrom,
    @Nullable String namespace,
    @Nullable String lease,
    @Nullable String storeTimeout,
    @Nullable String closeGrace,
    @Nullable String retain,
    @Nullable Integer maxWaiters,
    @Nullable Connect connect,
    @Nullable DeadlockPolicy deadlocks,
    @Nullable String owner,
    @Nullable String username,
    @Nullable String password,
    @Nullable String warnAfter,
    @DefaultValue Set<Guarantee> require,
    @DefaultValue(LatchkeyProperties.DEFAULT_WAIT) String defaultWait,
    @DefaultValue("warn") StaleReads staleReads,
    @DefaultValue Tracing tracing,
    @DefaultValue Metrics metrics) {
  static final String DEFAULT_WAIT = "10s";

  /** The values of {@code latchkey.use}. */
  public enum Use {
    /** The database of the application's DataSource. */
    DATASOURCE,
    /** The servers of the application's Redis connection details. */
    REDIS,
    /** The application's MongoClient and database. */
    MONGODB
  }

  /** The values of {@code latchkey.connect}. */
  public enum Connect {
    EAGER,
    LAZY
  }

  /** The values of {@code latchkey.stale-reads}. */
  public enum StaleReads {
    /** Logs the cause and the cure, once for each method. */
    WARN,
    /** Throws before the method runs. */
    FAIL,
    /** Does not check. */
    OFF
  }

  /**
   * The settings under {@code latchkey.tracing}.
   *
   * @param enabled Whether to observe each wait and hold when lock-micrometer and an
   *     ObservationRegistry are present.
   */
  public record Tracing(@DefaultValue("true") boolean enabled) {}

  /**
   * The settings under {@code latchkey.metrics}.
   *
   * @param enabled Whether to record meters when lock-micrometer and a MeterRegistry are present.
   * @param maxGroups How many lock groups get their own meters. Later ones count as "other".
   */
  public record Metrics(@DefaultValue("true") boolean enabled, @DefaultValue("50") int maxGroups) {}

  public LatchkeyProperties {
    defaultWait = given(defaultWait).orElse(DEFAULT_WAIT);
    duration("latchkey.default-wait", defaultWait);
  }

  public Duration parsedDefaultWait() {
    return Durations.parse(defaultWait);
  }

  /**
   * Sets what was given, except the store. A blank value, as from an unset variable, counts as not
   * given.
   */
  public void applyTo(Locks.Builder builder) {
    given(owner).ifPresent(builder::owner);
    // An empty namespace has a meaning: no prefix.
    Optional.ofNullable(namespace).map(String::strip).ifPresent(builder::namespace);
    given(lease).map(text -> duration("latchkey.lease", text)).ifPresent(builder::lease);
    given(storeTimeout)
        .map(text -> duration("latchkey.store-timeout", text))
        .ifPresent(builder::storeTimeout);
    given(closeGrace)
        .map(text -> duration("latchkey.close-grace", text))
        .ifPresent(builder::closeGrace);
    given(retain).map(text -> duration("latchkey.retain", text)).ifPresent(builder::retain);
    Optional.ofNullable(maxWaiters).ifPresent(builder::maxWaiters);
    Optional.ofNullable(connect).map(Connect.LAZY::equals).ifPresent(builder::connectLazily);
    given(warnAfter)
        .map(text -> duration("latchkey.warn-after", text))
        .ifPresent(builder::warnAfter);
    // Only a password keeps its spaces, which may be part of it.
    builder.credentials(given(username).orElse(null), given(password).isEmpty() ? null : password);
    Optional.ofNullable(deadlocks).ifPresent(builder::deadlocks);
  }

  public Optional<String> givenUrl() {
    return given(url);
  }

  public Optional<String> givenBridgeFrom() {
    return given(bridgeFrom);
  }

  public boolean hasCredentials() {
    return given(username).isPresent() || given(password).isPresent();
  }

  /** Leaves out the values, since URLs carry passwords too. */
  @Override
  public String toString() {
    return "LatchkeyProperties";
  }

  /** Parses a duration that is not negative, naming the setting if that fails. */
  public static Duration duration(String setting, String text) {
    Duration parsed;
    try {
      parsed = Durations.parse(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("bad " + setting + ": " + e.getMessage(), e);
    }
    if (parsed.isNegative()) {
      throw new IllegalArgumentException(setting + " must not be negative");
    }
    return parsed;
  }

  private static Optional<String> given(@Nullable String value) {
    return Optional.ofNullable(value).map(String::strip).filter(text -> !text.isEmpty());
  }
}
