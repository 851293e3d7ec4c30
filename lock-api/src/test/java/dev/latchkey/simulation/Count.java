package dev.latchkey.simulation;

import java.util.Locale;

/** What is counted, to show what the runs have covered. */
enum Count {
  RUNS,
  ACQUIRES,
  GRANTED,
  BUSY,
  UNAVAILABLE,
  CANCELLED,
  GRANTS_RETAINED,
  HOLDS_LOST,
  CLAIMS,
  CLAIMS_WON,
  REVOKED,
  DEADLOCKS,
  DEADLOCKS_OF_3_OR_MORE,
  DEADLOCKS_BEHIND_A_WRITER,
  DEADLOCKS_THAT_LASTED,
  DEADLOCKS_BROKEN,
  STORE_CALLS,
  MESSAGE_FAULTS,
  OUTAGES,
  PAUSES,
  CRASHES,
  CLOSES,
  WRITE_CONFLICTS,
  SESSIONS_EXPIRED,
  VIRTUAL_SECONDS;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
