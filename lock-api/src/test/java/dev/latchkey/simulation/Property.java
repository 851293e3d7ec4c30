package dev.latchkey.simulation;

/** What a run checks. */
enum Property {
  /** No two conflicting holds are valid at once, and a claim has one winner in its period. */
  EXCLUSION,
  /** Of two conflicting holds, the later has the larger token. */
  TOKENS,
  /** A fair lock is granted in order of arrival, and a live waiter keeps its place. */
  ORDER,
  /** Calls end on time, a free lock is granted, and a client works again after any fault. */
  PROGRESS,
  /** A hold is lost only for a cause, and then its holder is told. */
  LOSS,
  /** Nothing is left in the store or the client once all calls and holds have ended. */
  RESIDUE,
  /** No code throws what it should not. */
  NO_ERROR
}
