package dev.latchkey.internal.record;

/**
 * A change to a record. It has no side effect, because it is applied afresh after each conflict,
 * and its answer counts only once the store has confirmed the result.
 */
@FunctionalInterface
interface Transition<T> {
  /** The record after a transition, and the answer to whoever asked for it. */
  record Result<T>(LockRecord record, T answer) {}

  Result<T> apply(LockRecord record, StoreTime now);
}
