package dev.latchkey.internal.record;

import dev.latchkey.LockMode;
import dev.latchkey.internal.record.Transition.Result;
import java.util.function.BiFunction;

/** Every transition but {@link Acquire}. Each does no harm if it is repeated or comes late. */
final class Transitions {
  /** Changes nothing, and answers with the record. */
  static final Transition<LockRecord> READ = (record, now) -> new Result<>(record, record);

  private Transitions() {}

  /** Extends a grant. Answers whether it was there, as do the others that take a token. */
  static Transition<Boolean> renew(String id, long token) {
    return (record, now) ->
        onGrant(id, token, (live, entry) -> live.with(entry.extended(now))).apply(record, now);
  }

  /**
   * Rewrites a grant. Never makes it exclusive, and keeps the old description if space is short.
   */
  static Transition<Boolean> amend(
      String id, long token, LockMode mode, String description, int maxBytes) {
    return onGrant(
        id,
        token,
        (live, entry) -> {
          LockMode newMode = mode == LockMode.SHARED ? mode : entry.mode();
          LockRecord described = live.with(entry.amended(newMode, description));
          return RecordFormat.fits(described, maxBytes)
              ? described
              : live.with(entry.amended(newMode, entry.description()));
        });
  }

  /**
   * Rewrites a waiter's description, unless the record is half full and needs its room for more
   * waiters. Answers whether the request still waits.
   */
  static Transition<Boolean> describeWaiting(String id, String description, int maxBytes) {
    return (record, now) -> {
      Entry entry = record.find(id);
      if (entry == null || entry.isHolder()) {
        return new Result<>(record, false);
      }
      LockRecord described = record.with(entry.amended(entry.mode(), description));
      return new Result<>(RecordFormat.fits(described, maxBytes / 2) ? described : record, true);
    };
  }

  /** Makes all later grants go above a floor, which the name's counter must have reached. */
  static Transition<Boolean> raiseFloor(String id, long token, long floor) {
    return onGrant(id, token, (live, entry) -> live.withTokens(floor, 0));
  }

  /**
   * Removes a request. Answers whether it was there, with the given token unless that is zero.
   *
   * @param keepMillis how long to keep the record and its tokens for the next request, if at all
   */
  static Transition<Boolean> release(String id, long token, long keepMillis) {
    return (record, now) -> {
      Entry entry = record.find(id);
      if (entry == null) {
        return new Result<>(record, false);
      }
      LockRecord rest = record.without(entry).withoutExpired(now).withGrants();
      return new Result<>(
          keepMillis > 0 ? rest.keptUntil(now.latest() + keepMillis) : rest,
          token == 0 || entry.token() == token);
    };
  }

  /** Removes a holder. Answers whether the id was a holder's. */
  static Transition<Boolean> revoke(String id) {
    return (record, now) -> {
      Entry entry = record.find(id);
      return entry == null || !entry.isHolder()
          ? new Result<>(record, false)
          : onGrant(id, entry.token(), LockRecord::without).apply(record, now);
    };
  }

  /** Takes a claim, or extends it if it has this id. Answers whether this id has it. */
  static Transition<Boolean> claim(String id, long keepMillis, String description) {
    return (record, now) -> {
      LockRecord live = record.withoutExpired(now);
      if (!live.entries().isEmpty() && live.find(id) == null) {
        return new Result<>(record, false);
      }
      Entry claim = new Entry(id, LockMode.EXCLUSIVE, 0, 0, keepMillis, description);
      return new Result<>(live.with(claim.extended(now)), true);
    };
  }

  /**
   * Removes a live claim. Answers whether it had this id. The empty record stays, or a delayed copy
   * of the write that created it would bring the claim back.
   */
  static Transition<Boolean> unclaim(String id) {
    return (record, now) -> {
      Entry claim = record.withoutExpired(now).find(id);
      return claim == null
          ? new Result<>(record, false)
          : new Result<>(record.without(claim).keptUntil(claim.deadline()), true);
    };
  }

  /** Raises a counter. Answers with its ceiling. */
  static Transition<Long> raiseCounter(long floor, long ceiling) {
    return (counter, now) -> {
      LockRecord raised = counter.withTokens(floor, ceiling);
      return new Result<>(
          raised.equals(counter) ? counter : raised.keptUntil(Long.MAX_VALUE), raised.ceiling());
    };
  }

  /** Reserves tokens above both a counter's ceiling and a floor. Answers with the last of them. */
  static Transition<Long> draw(long floor, long count) {
    return (counter, now) ->
        raiseCounter(0, Math.addExact(Math.max(counter.ceiling(), floor), count))
            .apply(counter, now);
  }

  private static Transition<Boolean> onGrant(
      String id, long token, BiFunction<LockRecord, Entry, LockRecord> change) {
    return (record, now) -> {
      LockRecord live = record.withoutExpired(now);
      Entry entry = live.find(id);
      return entry != null && entry.isHolder() && entry.token() == token
          ? new Result<>(change.apply(live, entry).withGrants(), true)
          : new Result<>(live.withGrants(), false);
    };
  }
}
