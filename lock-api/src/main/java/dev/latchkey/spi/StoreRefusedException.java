package dev.latchkey.spi;

import org.jspecify.annotations.Nullable;

/**
 * The store answered, and will refuse again: the credentials are wrong, a right is missing, or the
 * name holds data that is no lock. Waiters fail at once instead of retrying.
 */
public final class StoreRefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean isNotSetUp;

  /** Creates the error with a message that tells the user what to change. */
  public StoreRefusedException(String message, @Nullable Throwable cause) {
    this(message, cause, false);
  }

  private StoreRefusedException(String message, @Nullable Throwable cause, boolean isNotSetUp) {
    super(message, cause);
    this.isNotSetUp = isNotSetUp;
  }

  /**
   * Returns the error for an {@linkplain StoreContext#isAdminOnly admin-only} client of a store
   * that has never been used.
   *
   * @param missing such as "the table latchkey"
   */
  public static StoreRefusedException notSetUp(String missing) {
    return new StoreRefusedException(
        "This user does not find " + missing + ", so no client seems to have used this store yet",
        null,
        true);
  }

  /** Returns whether this came from {@link #notSetUp}. */
  public boolean isNotSetUp() {
    return isNotSetUp;
  }
}
