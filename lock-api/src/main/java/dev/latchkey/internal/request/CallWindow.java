package dev.latchkey.internal.request;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntSupplier;

/** The calls of one lane that are in flight, and whether there is room for another. */
final class CallWindow {
  /**
   * How many releases, or acquires, are in flight at most. It is two full batches, so that a store
   * does not run short of work. A renewal may queue behind this many inside the provider.
   */
  private static final int SIZE = 256;

  private static final int RENEWAL_SIZE = 2 * SIZE;

  /**
   * A large client renews one in this many grants at once, since some stores confirm any number of
   * them with one read. Where all can be renewed in a third of the lease, these take a 24th.
   */
  private static final int RENEWAL_SHARE = 8;

  private final Priority priority;
  private final IntSupplier maxNames;

  /** In the order of sending. */
  private final Set<StoreCall<?>> calls = new LinkedHashSet<>();

  private long lastAnswered;
  private boolean isFailing;

  CallWindow(Priority priority, IntSupplier maxNames) {
    this.priority = priority;
    this.maxNames = maxNames;
  }

  boolean hasRoom(int grants) {
    int size = priority == Priority.RENEWAL ? renewalSize(grants) : SIZE;
    return calls.size() < size && hasRoomForName();
  }

  void add(StoreCall<?> call) {
    calls.add(call);
  }

  void answered(StoreCall<?> call) {
    calls.remove(call);
    lastAnswered = Math.max(lastAnswered, call.sentAs());
    isFailing = false;
  }

  void failed(StoreCall<?> call) {
    calls.remove(call);
    isFailing = true;
  }

  /**
   * Takes as lost the calls that were sent before a time and that a later call has overtaken.
   * Returns whether a call as old as that is left, which only a later call can show to be lost.
   */
  boolean dropLost(long sentBefore) {
    for (var oldestFirst = calls.iterator(); oldestFirst.hasNext(); oldestFirst.remove()) {
      StoreCall<?> call = oldestFirst.next();
      if (call.sentAt() >= sentBefore || call.sentAs() > lastAnswered) {
        return call.sentAt() < sentBefore;
      }
    }
    return false;
  }

  // Calls about one name share their round trips in such a store, so they count as one.
  private boolean hasRoomForName() {
    int most = maxNames.getAsInt();
    return calls.size() < most
        || calls.stream().map(StoreCall::name).distinct().limit(most).count() < most;
  }

  // The driver may still keep the calls that timed out, so an outage gets the small window.
  private int renewalSize(int grants) {
    return isFailing ? RENEWAL_SIZE : Math.max(RENEWAL_SIZE, grants / RENEWAL_SHARE);
  }
}
