package dev.latchkey.internal.record;

/**
 * Tokens that were drawn from a counter for one record.
 *
 * @param origin that of the record, as it was seen before the tokens were drawn
 * @param floor the tokens are above this
 * @param ceiling the last of them
 */
record TokenBlock(String origin, long floor, long ceiling) {
  /**
   * Gives the tokens to the record for which they were drawn, and to no other.
   *
   * <p>A draws a block and pauses. Its record expires and is deleted. B uses a higher block, and
   * its record is deleted too. A wakes and finds a new record, in which its block would make the
   * tokens fall.
   */
  LockRecord addTo(LockRecord record) {
    return !origin.isEmpty() && origin.equals(record.origin())
        ? record.withTokens(floor, ceiling)
        : record;
  }
}
