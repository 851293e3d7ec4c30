package dev.latchkey.internal.config;

import static java.util.Objects.requireNonNull;

import dev.latchkey.DeadlockPolicy;
import dev.latchkey.LockListener;
import dev.latchkey.internal.client.Settings;
import dev.latchkey.internal.support.UrlParts;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the user has set on the builder. A value set here wins over the URL's. Not thread-safe. */
public final class Options {
  private static final Duration SHORTEST = Duration.ofMillis(100);
  private static final Duration LONGEST = Duration.ofDays(1);
  private static final int MAX_OWNER_LENGTH = 64;

  private static final int USUAL_MAX_WAITERS = 50_000;

  private final List<LockListener> listeners = new ArrayList<>();
  private @Nullable String namespace;
  private @Nullable Duration lease;
  private @Nullable Duration storeTimeout;
  private @Nullable Duration closeGrace;
  private @Nullable Duration warnAfter;
  private @Nullable Integer maxWaiters;
  private @Nullable Boolean lazy;
  private @Nullable DeadlockPolicy deadlocks;
  private @Nullable Duration retain;
  private boolean adminOnly;
  private String owner = "";

  /** Creates options with nothing set. */
  public Options() {}

  /** Checks and sets the namespace. */
  public void namespace(String value) {
    namespace = checkNamespace(value);
  }

  /** Checks and sets the lease. */
  public void lease(Duration value) {
    lease = checkRange("lease", value, SHORTEST);
  }

  /** Checks and sets the store timeout. */
  public void storeTimeout(Duration value) {
    storeTimeout = checkRange("storeTimeout", value, SHORTEST);
  }

  /** Checks and sets the grace period. */
  public void closeGrace(Duration value) {
    closeGrace = checkRange("closeGrace", value, Duration.ZERO);
  }

  /** Checks and sets how long a grant may be retained. */
  public void retain(Duration value) {
    retain = checkRange("retain", value, Duration.ZERO);
  }

  /** Checks and sets how many acquires may wait. */
  public void maxWaiters(int value) {
    if (value < 1) {
      throw new IllegalArgumentException("maxWaiters must be at least 1, not " + value);
    }
    maxWaiters = value;
  }

  /** Checks and sets when a hold counts as too long. */
  public void warnAfter(Duration value) {
    if (value.isNegative() || value.isZero()) {
      throw new IllegalArgumentException("warnAfter must be positive, not " + value);
    }
    warnAfter = value;
  }

  /** Checks and sets the owner. */
  public void owner(String value) {
    if (value.length() > MAX_OWNER_LENGTH) {
      throw new IllegalArgumentException(
          "owner must be at most " + MAX_OWNER_LENGTH + " characters, not " + value.length());
    }
    owner = value;
  }

  /** Sets whether the client may start while its store is down. */
  public void lazy(boolean value) {
    lazy = value;
  }

  /** Sets what to do about a deadlock. */
  public void deadlocks(DeadlockPolicy value) {
    deadlocks = requireNonNull(value, "policy");
  }

  /** Sets whether the client only administers. */
  public void adminOnly(boolean value) {
    adminOnly = value;
  }

  /** Adds a listener. */
  public void listener(LockListener listener) {
    listeners.add(requireNonNull(listener, "listener"));
  }

  /** Fills in what is not set from a URL, if there is one, and then from the defaults. */
  Settings resolve(Optional<StoreUrl> url) {
    Duration leaseInUse = choose(lease, duration(url, "lease", SHORTEST), Duration.ofSeconds(30));
    // Long enough for a busy store, and short enough for a zero wait to fail promptly.
    Duration usualTimeout =
        Duration.ofMillis(Math.max(2000, Math.min(5000, leaseInUse.toMillis() / 3)));
    return new Settings(
        choose(
            namespace,
            url.flatMap(u -> u.option("namespace")).map(Options::checkNamespace),
            "latchkey"),
        leaseInUse,
        choose(storeTimeout, duration(url, "storeTimeout", SHORTEST), usualTimeout),
        choose(closeGrace, duration(url, "closeGrace", Duration.ZERO), Duration.ofSeconds(5)),
        choose(
            maxWaiters,
            url.flatMap(u -> u.option("maxWaiters", Options::count)),
            USUAL_MAX_WAITERS),
        owner,
        List.copyOf(listeners),
        warnAfter,
        choose(
            deadlocks,
            url.flatMap(u -> u.option("deadlocks", Options::policy)),
            DeadlockPolicy.REPORT),
        choose(retain, duration(url, "retain", Duration.ZERO), Duration.ZERO));
  }

  boolean isAdminOnly() {
    return adminOnly;
  }

  boolean isLazy(Optional<StoreUrl> url) {
    return choose(lazy, url.map(u -> UrlParts.chooses(u, "connect", "eager", "lazy")), false);
  }

  private static <T> T choose(@Nullable T set, Optional<T> fromUrl, T usual) {
    return set != null ? set : fromUrl.orElse(usual);
  }

  private static Optional<Duration> duration(
      Optional<StoreUrl> url, String option, Duration least) {
    return url.flatMap(u -> u.option(option, Durations::parse))
        .map(value -> checkRange(option, value, least));
  }

  private static int count(String text) {
    // A comma may be a decimal mark, so only groups of three digits count as thousands.
    String digits = text.strip().replaceAll("[,_ ](?=\\d{3}(?!\\d))", "");
    if (!digits.matches("0*[1-9]\\d{0,8}")) {
      throw new IllegalArgumentException(
          "expected a whole number from 1 to 999999999, not " + Printable.quote(text));
    }
    return Integer.parseInt(digits);
  }

  private static DeadlockPolicy policy(String text) {
    return Arrays.stream(DeadlockPolicy.values())
        .filter(policy -> policy.name().equalsIgnoreCase(text.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "expected report, break or off, not " + Printable.quote(text)));
  }

  private static Duration checkRange(String option, Duration value, Duration least) {
    if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          option
              + " must be from "
              + Durations.format(least)
              + " to "
              + Durations.format(LONGEST)
              + ", not "
              + Durations.format(value));
    }
    return value;
  }

  private static String checkNamespace(String value) {
    String stripped = value.strip();
    if (stripped.isEmpty() && !value.isEmpty()) {
      throw new IllegalArgumentException(
          "namespace is only white space; for no namespace, give the empty string");
    }
    if (!stripped.matches("(?!\\.\\.?$)[A-Za-z0-9._-]{0,64}")) {
      throw new IllegalArgumentException(
          "namespace must be up to 64 of A-Z a-z 0-9 . _ - and not '.' or '..', unlike "
              + Printable.quote(value));
    }
    return stripped;
  }
}
