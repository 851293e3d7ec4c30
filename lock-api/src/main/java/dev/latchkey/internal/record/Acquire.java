package dev.latchkey.internal.record;

import org.jspecify.annotations.Nullable;

/**
 * The transition that puts a request in the queue or keeps it there, and says where it stands.
 *
 * @param request the entry to add, but for its deadline
 * @param mayJoin false once the request has been in the record, so that it is never put back
 * @param floor the counter's floor, above which a request that joins must get its token
 * @param recentDeadline a deadline of this request that is too recent to need extending, or zero
 * @param block tokens to add to the record
 * @param yields whether to put off a write that could make a late holder's renewal fail
 */
record Acquire(
    Entry request,
    boolean mayJoin,
    boolean mayQueue,
    long floor,
    long recentDeadline,
    @Nullable TokenBlock block,
    boolean yields,
    int maxBytes)
    implements Transition<Acquire.Standing> {

  /** Where a request stands. In the first three cases it is in the record. */
  enum Standing {
    GRANTED,
    /** Nothing ahead conflicts with it, but the record has no tokens left. */
    NEEDS_TOKENS,
    QUEUED,
    /** It would have queued, but yielded. */
    YIELDED_PLACE,
    /** It would have shared the lock, but yielded. */
    YIELDED_GRANT,
    BUSY,
    FULL,
    GONE
  }

  @Override
  public Result<Standing> apply(LockRecord record, StoreTime now) {
    LockRecord live = record.withoutExpired(now).withGrants();
    int place = live.indexOf(request.id());
    if (place >= 0) {
      return stay(live, place, now);
    }
    return mayJoin ? join(live, now) : new Result<>(live, Standing.GONE);
  }

  private Result<Standing> join(LockRecord live, StoreTime now) {
    int place = live.entries().size();
    boolean admitted = live.admits(place, request.mode());
    if (!admitted && !mayQueue) {
      return new Result<>(live, Standing.BUSY);
    }
    LockRecord joined = live.withTokens(floor, 0).with(request.extended(now));
    if (!RecordFormat.fits(joined, maxBytes)) {
      return new Result<>(live, Standing.FULL);
    }
    if (yields && live.hasLateHolder(now)) {
      return new Result<>(live, admitted ? Standing.YIELDED_GRANT : Standing.YIELDED_PLACE);
    }
    return standing(joined, place);
  }

  private Result<Standing> stay(LockRecord live, int place, StoreTime now) {
    Entry entry = live.entries().get(place);
    if (block != null) {
      return standing(block.addTo(live).with(entry.extended(now)), place);
    }
    boolean canWait =
        entry.deadline() == recentDeadline
            || (yields
                && !live.admits(place, entry.mode())
                && entry.millisLeft(now) > entry.leaseMillis() / 3
                && live.hasLateHolder(now));
    return standing(canWait ? live : live.with(entry.extended(now)), place);
  }

  private static Result<Standing> standing(LockRecord record, int place) {
    LockRecord granted = record.withGrants();
    Entry entry = granted.entries().get(place);
    if (entry.isHolder()) {
      return new Result<>(granted, Standing.GRANTED);
    }
    return new Result<>(
        granted, granted.admits(place, entry.mode()) ? Standing.NEEDS_TOKENS : Standing.QUEUED);
  }
}
