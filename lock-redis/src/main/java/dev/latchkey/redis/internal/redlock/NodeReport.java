package dev.latchkey.redis.internal.redlock;

import dev.latchkey.redis.internal.transport.Reply;

/**
 * What one of Redlock's nodes says of itself in a survey.
 *
 * @param isUsed whether it has ever been able to vote
 * @param run the server's {@code run_id}, which changes at each restart
 * @param since when it was found to be new or to have lost data, by its clock
 */
record NodeReport(
    boolean isUsed,
    Standing standing,
    String run,
    long since,
    long longestLeaseMillis,
    long highestToken,
    long clockMicros) {

  /** The steps by which a node that has lost data catches up. */
  enum Standing {
    /** It votes on nothing, since a hold that it has forgotten may still be valid. */
    SITTING_OUT,
    /** It votes on locks, and awaits copies of the other nodes' claims. */
    LACKS_CLAIMS,
    WHOLE
  }

  static NodeReport of(Reply survey) {
    return new NodeReport(
        survey.status().equals("used"),
        Standing.valueOf(survey.text(1)),
        survey.text(2),
        survey.number(3),
        survey.number(4),
        survey.number(5),
        survey.number(6));
  }

  boolean isWhole() {
    return standing == Standing.WHOLE;
  }
}
