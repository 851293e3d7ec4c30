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
  /** At one instant, the threads of a reported deadlock all waited for each other's holds. */
  NO_FALSE_DEADLOCK,
  /** A deadlock is reported by each of its clients, or broken, within 3 s. */
  DEADLOCK_FOUND,
  /** Only one wait of a deadlock fails, and only in a client that allows it. */
  ONE_VICTIM,
  /** Nothing is left in the store or the client once all calls and holds have ended. */
  RESIDUE,
  /** No code throws what it should not. */
  NO_ERROR
}
