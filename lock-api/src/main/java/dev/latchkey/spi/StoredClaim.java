package dev.latchkey.spi;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The store's answer to {@link ClaimStore#inspect}. */
public final class StoredClaim {
  private final String id;
  private final String description;
  private final @Nullable Duration timeLeft;
  private final @Nullable Duration period;

  private StoredClaim(
      String id, String description, @Nullable Duration timeLeft, @Nullable Duration period) {
    this.id = id;
    this.description = description;
    this.timeLeft = timeLeft;
    this.period = period;
  }

  /** A claim with what {@link ClaimStore#take} was given. The description is empty if unknown. */
  public static StoredClaim of(String id, String description) {
    return new StoredClaim(id, description, null, null);
  }

  /** Returns a copy that says how long the claim has left, by the store's clock. */
  public StoredClaim withTimeLeft(Duration left) {
    return new StoredClaim(id, description, left, period);
  }

  /** Returns a copy that says how long the claim was to last, for one that has no description. */
  public StoredClaim withPeriod(Duration keep) {
    return new StoredClaim(id, description, timeLeft, keep);
  }

  /** Returns the id. */
  public String id() {
    return id;
  }

  /** Returns the description, which may be empty. */
  public String description() {
    return description;
  }

  /** Returns how long the claim has left, where the store can tell. */
  public Optional<Duration> timeLeft() {
    return Optional.ofNullable(timeLeft);
  }

  /** Returns how long the claim was to last, where the store can tell. */
  public Optional<Duration> period() {
    return Optional.ofNullable(period);
  }
}
