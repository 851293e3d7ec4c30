package dev.latchkey.tck.flawed;

/** The ways in which the flawed store can be broken, each with the check that must catch it. */
enum Flaw {
  NONE("", ""),
  GRANTS_EVERYONE("1.1a", "was granted beside"),
  STALLED_LEADER_EXPIRES_HOLDS("1.1f", "second holder was granted beside the first"),
  IGNORES_NAMESPACE("1.1c", "blocked another namespace"),
  RELEASE_HAS_NO_OWNER_CHECK("1.3b", "freed the next holder's lock"),
  LATE_RELEASE_HAS_NO_OWNER_CHECK("1.3c", "freed the next holder's lock"),
  RELEASE_RETURNS_EARLY("1.4a", "busy after its release returned"),
  READERS_OVERTAKE_WRITERS("1.6b", "overtook a waiting writer"),
  CLAIM_HAS_MANY_WINNERS("1.8a", "winners of a claim should be 1"),
  RESTART_DROPS_CLAIMS("1.8e", "lost the claim"),
  QUEUE_BARGES("2.1a", "order of grants"),
  ERROR_MEANS_BUSY("2.3c", "should throw LockUnavailableException"),
  KEEPS_WITHDRAWN_WAITERS("2.4a", "nothing is held or queued"),
  SLEEPS_THROUGH_RELEASES("2.5a", "median hand-off took"),
  PRETENDS_TO_WAKE("2.5b", "two seconds' wait sent"),
  LIVE_WAITERS_EXPIRE("2.6a", "lost its place"),
  DEAD_WAITERS_COST_A_LEASE_EACH("2.6b", "dead client"),
  OPENS_WITH_A_COOPERATIVE_WAIT("2.8a", "RejectedExecutionException"),
  CALLS_NEED_THE_COMMON_POOL("2.8c", "the common pool's tasks"),
  SPAN_IS_NOT_RESERVED("3.1b", "as the lock was passed on"),
  TOKEN_IS_DRAWN_BEFORE_THE_INSERT("3.1c", "when its client had stalled"),
  TOKENS_RESTART_WHEN_IDLE("3.2a", "after the name was idle"),
  TOKENS_RESTART_WITH_SERVER("3.2c", "across the fault"),
  UNDERSTATES_HIGHEST_TOKEN("3.4a", "after moving out"),
  IGNORES_TOKEN_FLOOR("3.4b", "of a bridged hold"),
  RENEWAL_EXTENDS_NOTHING("4.1a", "let the hold of"),
  RESTART_DROPS_HOLDS("4.1d", "second holder was granted beside the first"),
  FAILOVER_DROPS_HOLDS("4.1e", "second holder was granted beside the first"),
  NOTHING_EXPIRES("4.2a", "the dead client's entries to expire"),
  OVERSTATES_VALIDITY("4.3a", "still true when the next holder was granted"),
  MINORITY_CONFIRMS_RENEWALS("4.3c", "still true when the next holder was granted"),
  RENEWAL_RECREATES("4.4a", "the loss to be reported"),
  VALIDITY_COUNTS_FROM_REPLY("4.5a", "ended while another client held the lock"),
  TRUSTS_CLIENT_CLOCK("4.7b", "it is held by thread 'main'"),
  NEVER_RECONNECTS("4.8c", "LockUnavailableException"),
  RENEWALS_QUEUE_BEHIND_ACQUIRES("4.9a", "lost to a burst"),
  TIMEOUT_MEANS_GONE("4.9b", "lost to an outage"),
  OLD_LEADER_CONFIRMS_RENEWALS("4.10a", "as long as the partition lasted"),
  REPEAT_ADDS_AN_ENTRY("5.1a", "in vain for the grant"),
  CLAIM_IS_NOT_REPEATABLE("5.1d", "told that another had won"),
  SESSION_KEEPS_STRAYS("5.3a", "after a late acquire"),
  FAILOVER_UNDOES_RELEASES("5.4a", "stayed busy after its only user"),
  FOLDS_CASE("6.1a", "was taken for another"),
  TRIMS_PATHS("6.2a", "was taken for another"),
  KEEPS_EMPTY_QUEUES("7.1a", "one-off names left"),
  THREAD_FOR_EACH_REQUEST("7.2a", "more threads"),
  LEAKS_ITS_THREAD("7.4e", "left the threads [flawed-store]"),
  LOGS_PASSWORD("7.5b", "password given to the builder was shown"),
  PREFIX_IS_A_GLOB("8.2b", "The listing of"),
  REVOKES_ANY_HOLDER("8.3a", "gave true");

  final String check;
  final String symptom;

  Flaw(String check, String symptom) {
    this.check = check;
    this.symptom = symptom;
  }
}
