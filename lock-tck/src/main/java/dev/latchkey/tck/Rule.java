package dev.latchkey.tck;

import java.util.List;

/** The rules of the specification, in its order. Later versions may add rules. */
public enum Rule {
  EXCLUSION("1.1", "Conflicting holds never overlap"),
  REENTRY("1.2", "A thread re-enters its own hold"),
  OWNERSHIP("1.3", "Only the holder releases"),
  PROMPT_RELEASE("1.4", "A release takes effect before it returns"),
  ASYNC_OWNERSHIP("1.5", "Async holds belong to their handles"),
  READ_WRITE("1.6", "Readers share and a writer excludes"),
  COMPOSITES("1.7", "Composite locks keep their counts"),
  CLAIMS("1.8", "One caller wins a claim"),
  LEADERSHIP("1.9", "One leader at a time"),
  RETENTION("1.10", "A retained grant goes back in time"),
  FAIRNESS("2.1", "A fair lock grants in order of arrival"),
  NO_STARVATION("2.2", "No waiter starves"),
  DEADLINES("2.3", "A timed wait ends on time"),
  NOT_ACQUIRED("2.4", "Not acquired means not held"),
  WAKE_UPS("2.5", "Waiters are woken"),
  QUEUE_PLACES("2.6", "Live waiters keep their places and dead ones lose them"),
  INTERRUPTED_RELEASE("2.7", "An interrupt does not stop a release"),
  PLAIN_BLOCKING("2.8", "A blocking call only blocks"),
  RISING_TOKENS("3.1", "Tokens rise"),
  DURABLE_TOKENS("3.2", "Tokens never start again"),
  FROZEN_HOLDER("3.3", "A frozen holder is fenced off"),
  BRIDGED_TOKENS("3.4", "Tokens rise from one store to the next"),
  RENEWAL("4.1", "A live holder keeps its lock"),
  KILLED_HOLDER("4.2", "A dead holder's lock comes free"),
  CUT_OFF_HOLDER("4.3", "A holder that is cut off knows first"),
  REMOVED_HOLD("4.4", "A removed hold is reported and stays removed"),
  EXPIRED_GRANT("4.5", "An expired grant is never handed out"),
  BOUNDED_HOLDS("4.6", "A hold ends with its limit or its thread"),
  CLIENT_CLOCKS("4.7", "Client clocks decide nothing"),
  RECOVERY("4.8", "A client outlives any outage"),
  HOLDS_COME_FIRST("4.9", "A backlog costs no hold"),
  BRIEF_OVERLAP("4.10", "Two holders do not last"),
  LOST_REPLIES("5.1", "A lost reply does no harm"),
  FAILED_RELEASE("5.2", "A failed release is retried"),
  LATE_ACQUIRE("5.3", "A late acquire does not linger"),
  NOTHING_STRANDED("5.4", "A failover strands no name"),
  LEGAL_NAMES("6.1", "Any Unicode name of up to 512 bytes works"),
  NAMES_ARE_DATA("6.2", "A name is data"),
  DURATIONS("6.3", "Every duration has a meaning or is refused"),
  NO_RESIDUE("7.1", "One-off names leave nothing behind"),
  BOUNDED_RESOURCES("7.2", "Threads and connections are bounded"),
  CALLBACKS("7.3", "Callbacks delay nothing"),
  SHUTDOWN("7.4", "Closing is orderly and bounded"),
  SECRETS("7.5", "No password is shown"),
  WAITER_LIMIT("7.6", "Waiting acquires are limited"),
  INSPECTION("8.1", "Inspection shows holders and waiters"),
  LISTING("8.2", "A listing finds every lock in use"),
  REVOCATION("8.3", "A revoke ends one hold only"),
  VISIBLE_CLAIMS("8.4", "Claims can be read and cleared"),
  DEADLOCK_FOUND("9.1", "A deadlock is reported"),
  NO_FALSE_DEADLOCK("9.2", "No deadlock is reported falsely"),
  DEADLOCK_BROKEN("9.3", "Breaking a deadlock fails one wait"),
  WAITERS_COUNTED("9.4", "Every waiting call is counted");

  private static final List<String> SECTION_TITLES =
      List.of(
          "Exclusion and ownership",
          "Waiting",
          "Fencing",
          "Leases and loss",
          "Lost and late messages",
          "Names, values and limits",
          "Resources and shutdown",
          "Administration",
          "Deadlocks and long waits");

  private final String number;
  private final String title;

  Rule(String number, String title) {
    this.number = number;
    this.title = title;
  }

  /** Returns the rule's number, such as {@code 4.2}. */
  public String number() {
    return number;
  }

  /** Returns the rule's heading. */
  public String title() {
    return title;
  }

  /** Returns the number of its section. */
  public int section() {
    return Integer.parseInt(number.substring(0, number.indexOf('.')));
  }

  /** Returns the heading of its section. */
  public String sectionTitle() {
    return SECTION_TITLES.get(section() - 1);
  }
}
