package dev.latchkey;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Threads that wait for each other's locks, in one process or several. None of them can go on until
 * a wait fails or a hold is lost. The client of each has confirmed its part.
 *
 * <p>Cycles that share a thread are one deadlock. {@code toString()} describes it on several lines,
 * safe for a log or a terminal; the other texts are other people's input, so escape them.
 */
public interface Deadlock {
  /** One thread of a deadlock. */
  interface Member {
    /**
     * Returns the thread's holds for which members wait, by name. There is at least one, and each
     * gives the process, the thread and the id that {@link LockAdmin#revoke} takes.
     */
    Map<String, Participant> holds();

    /** Returns the name that it waits for, or several if any one of them would do. */
    List<String> waitsFor();

    /** Returns the mode that it waits for. */
    LockMode mode();

    /** Returns the waiting writer that keeps this reader from joining the readers who hold. */
    Optional<Participant> writerAhead();

    /** Returns since when it has waited, by its own wall clock. */
    Instant since();

    /** Returns where in the code it waits, in the form of {@link Participant#place()}. */
    Optional<String> place();

    /** Returns whether this is the one wait that {@link DeadlockPolicy#BREAK} fails. */
    boolean isVictim();
  }

  /** Returns an id that is the same in every process that sees this deadlock. */
  String id();

  /** Returns the threads. In a single cycle each waits for the next, and the last for the first. */
  List<Member> members();
}
