package dev.latchkey.internal.client;

import dev.latchkey.LockMode;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.spi.Names;
import dev.latchkey.spi.Printable;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a lock object stands for.
 *
 * @param names distinct, and in the one global order that keeps {@code allOf} from deadlocking
 * @param needsAll whether it takes all its names, or any one
 * @param fair whether each wait takes its own place in the store's queue
 * @param retainNanos how long its grant may be kept after a release
 */
public record LockSpec(
    List<String> names,
    boolean needsAll,
    LockMode mode,
    boolean fair,
    boolean reentrant,
    long maxHoldNanos,
    long retainNanos) {
  private static final int MAX_NAMES = 1024;
  private static final int NAMES_SHOWN = 3;
  private static final String PERMIT = "#permit-";

  public static LockSpec single(String name, LockMode mode, boolean fair) {
    return new LockSpec(List.of(Names.check(name)), true, mode, fair, true, Nanos.NEVER, 0);
  }

  public static LockSpec composite(Collection<String> names, boolean needsAll) {
    List<String> distinct =
        names.stream().map(Names::check).distinct().limit(MAX_NAMES + 1).sorted().toList();
    if (distinct.isEmpty() || distinct.size() > MAX_NAMES) {
      throw new IllegalArgumentException(
          "A lock needs 1 to " + MAX_NAMES + " names, not " + names.size());
    }
    return new LockSpec(distinct, needsAll, LockMode.EXCLUSIVE, false, true, Nanos.NEVER, 0);
  }

  public static LockSpec semaphore(String name, int permits) {
    Names.check(name);
    if (permits < 1 || permits > MAX_NAMES) {
      throw new IllegalArgumentException(
          "A semaphore has 1 to " + MAX_NAMES + " permits, not " + permits);
    }
    List<String> slots =
        IntStream.rangeClosed(1, permits).mapToObj(slot -> name + PERMIT + slot).toList();
    return new LockSpec(slots, false, LockMode.EXCLUSIVE, false, false, Nanos.NEVER, 0);
  }

  public LockSpec withMaxHold(Duration longest) {
    if (longest.isNegative() || longest.isZero()) {
      throw new IllegalArgumentException("The longest hold must be positive, not " + longest);
    }
    return new LockSpec(names, needsAll, mode, fair, reentrant, Nanos.of(longest), retainNanos);
  }

  /** Leaves alone a lock that must keep its order, or that any other name could serve. */
  public LockSpec withRetain(Duration longest) {
    if (longest.isNegative() || longest.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException("retain must be from 0 to 1d, not " + longest);
    }
    return fair || !needsAll || longest.toNanos() == retainNanos
        ? this
        : new LockSpec(names, true, mode, false, reentrant, maxHoldNanos, longest.toNanos());
  }

  /** Returns the lock on just one of this lock's names. */
  public LockSpec narrowedTo(String name) {
    return new LockSpec(List.of(name), true, mode, fair, reentrant, maxHoldNanos, retainNanos);
  }

  /** Returns the name of the semaphore, if this is one. */
  Optional<String> semaphoreName() {
    String first = names.get(0);
    return reentrant
        ? Optional.empty()
        : Optional.of(first.substring(0, first.lastIndexOf(PERMIT)));
  }

  /** Quotes names for a message. */
  public static String describe(List<String> names) {
    String shown =
        names.stream().limit(NAMES_SHOWN).map(Printable::quote).collect(Collectors.joining(", "));
    return names.size() > NAMES_SHOWN
        ? shown + " and " + (names.size() - NAMES_SHOWN) + " more"
        : shown;
  }

  @Override
  public String toString() {
    return (names.size() == 1 ? "" : needsAll ? "all of " : "any of ") + describe(names);
  }
}
