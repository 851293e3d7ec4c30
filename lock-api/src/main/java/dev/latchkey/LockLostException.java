package dev.latchkey;

import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A hold ended before it was released, so another holder may have run beside its owner. */
public final class LockLostException extends LatchkeyException {
  private static final long serialVersionUID = 1L;

  /** Why the hold ended. */
  private final LossReason reason;

  /** The name that was lost. */
  private final @Nullable String name;

  /** The lost hold's token, or zero. */
  private final long token;

  /** Creates an error that knows neither the name nor the token. */
  public LockLostException(String message, LossReason reason) {
    this(message, reason, null, 0);
  }

  /** Creates the error for the hold of a name under a token, which is zero if it is unknown. */
  public LockLostException(String message, LossReason reason, @Nullable String name, long token) {
    super(message, null);
    this.reason = reason;
    this.name = name;
    this.token = token;
  }

  /** Returns why the hold ended. */
  public LossReason reason() {
    return reason;
  }

  /**
   * Returns the name that was lost. For {@code allOf}, which loses all its names together, it is
   * the first of them. Latchkey's own errors all have one.
   */
  public Optional<String> name() {
    return Optional.ofNullable(name);
  }

  /** Returns the fencing token under which {@link #name()} was held. */
  public OptionalLong token() {
    return token == 0 ? OptionalLong.empty() : OptionalLong.of(token);
  }
}
