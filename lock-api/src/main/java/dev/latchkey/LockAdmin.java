package dev.latchkey;

import dev.latchkey.internal.deadlock.DeadlockSearch;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The operator's view of a namespace. Each call blocks for at most the store timeout per round
 * trip, and throws {@link LockUnavailableException} if the store does not answer.
 */
public interface LockAdmin {
  /** Returns who holds a name and who waits for it. */
  LockInfo inspect(String name);

  /**
   * Returns the locks in use whose names start with {@code prefix}, which is plain text and may be
   * empty. The stream reads the store a page at a time as it is consumed, in no stated order. A
   * lock that comes or goes meanwhile may be missed, and one may appear twice.
   */
  Stream<LockInfo> list(String prefix);

  /**
   * Returns the deadlocks in the namespace, each from about two seconds after it has formed. It
   * lists all locks in use, and writes nothing.
   */
  default List<Deadlock> deadlocks() {
    return DeadlockSearch.in(this);
  }

  /**
   * Ends one hold. The lock is free at once, while its holder learns of the loss by its next
   * renewal: until then only the fencing token protects the resource.
   *
   * @param holderId a {@link Participant#id()}, which no later grant shares
   * @return false if that hold had already ended
   */
  boolean revoke(String name, String holderId);

  /**
   * Returns the claim that is in force on a name. Claims are apart from locks, so {@link #inspect}
   * does not show it.
   *
   * @throws UnsupportedOperationException if the store's provider cannot read claims
   */
  default Optional<ClaimInfo> inspectClaim(String name) {
    throw new UnsupportedOperationException(getClass().getName() + " lacks inspectClaim");
  }

  /**
   * Returns the claims in force whose names start with {@code prefix}, in the manner of {@link
   * #list}.
   *
   * @throws UnsupportedOperationException from the stream, if the provider cannot read claims
   */
  default Stream<ClaimInfo> listClaims(String prefix) {
    throw new UnsupportedOperationException(getClass().getName() + " lacks listClaims");
  }

  /**
   * Ends one claim early, so that the next caller wins the name. Whoever took the claim is not
   * told, and may still be at work.
   *
   * @param claimId a {@link ClaimInfo#id()}
   * @return false if that claim had already ended
   * @throws UnsupportedOperationException if the store's provider cannot clear claims
   */
  default boolean clearClaim(String name, String claimId) {
    throw new UnsupportedOperationException(getClass().getName() + " lacks clearClaim");
  }

  /**
   * Returns the largest token that a fence guard has recorded for a resource in this very store: in
   * its PostgreSQL or MySQL database, or under its Redis key. Fences have no namespace. For a fence
   * that is elsewhere, ask its guard.
   *
   * @throws UnsupportedOperationException if no guard keeps fences in this kind of store
   */
  default OptionalLong fenceToken(String resource) {
    throw new UnsupportedOperationException(getClass().getName() + " lacks fenceToken");
  }
}
