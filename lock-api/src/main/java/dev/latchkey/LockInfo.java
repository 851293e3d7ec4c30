package dev.latchkey;

import java.util.List;
import java.util.stream.Stream;

/** One lock as the store saw it a moment ago. */
public interface LockInfo {
  /** Returns the lock's name. */
  String name();

  /** Returns who holds it: nobody, one writer or some readers. */
  List<Participant> holders();

  /**
   * Returns the first 1,000 requests that wait, next in line first. The threads of one client that
   * wait for a non-fair lock stand behind a single request.
   */
  List<Participant> waiters();

  /** Returns how many requests wait in all. */
  int waiterCount();

  /**
   * Returns how many acquire calls wait in all: the requests, and the calls that {@linkplain
   * Participant#waitersBehind() wait behind} their own client's holder or request.
   */
  default int waitingCalls() {
    return waiterCount()
        + Stream.concat(holders().stream(), waiters().stream())
            .mapToInt(Participant::waitersBehind)
            .sum();
  }
}
