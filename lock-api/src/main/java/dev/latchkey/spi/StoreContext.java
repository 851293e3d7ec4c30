package dev.latchkey.spi;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;

/** What the engine gives a store: the client's settings, its clock and its timer. */
public interface StoreContext {
  /** Returns the namespace: up to 64 of {@code A-Z a-z 0-9 . _ -}, possibly none. */
  String namespace();

  /** Returns how long a request should outlive the last sign of life from its client. */
  Duration lease();

  /** Returns how long the engine waits for one call. Give the driver the same limit. */
  Duration storeTimeout();

  /** Returns how long opening the store may take. */
  Duration connectTimeout();

  /**
   * Returns whether the client only inspects, lists, revokes and clears. The store then creates
   * nothing that outlasts the client. If its table or container is missing, it fails to open with
   * {@link StoreRefusedException#notSetUp}.
   */
  default boolean isAdminOnly() {
    return false;
  }

  /** Returns this client's unique id: 20 lower-case hexadecimal digits. */
  String clientId();

  /**
   * Returns the monotonic time in nanoseconds, in which every "valid until" is stated. It is never
   * negative, so values compare with {@code <}. It is not {@link System#nanoTime()}.
   */
  long nanoTime();

  /**
   * Runs a task after a delay, unless the client has been closed by then. The task shares a thread
   * with the engine and must not block.
   */
  Scheduled schedule(Duration delay, Runnable task);

  /**
   * Returns a stage that follows {@code call}, but fails with a {@link TimeoutException} after the
   * store timeout. Its dependents share a thread with the engine and must not block.
   */
  <T> CompletionStage<T> bounded(CompletionStage<T> call);

  /** A task that has yet to run. */
  interface Scheduled {
    /** Stops the task from running, unless it is about to. */
    void cancel();
  }
}
