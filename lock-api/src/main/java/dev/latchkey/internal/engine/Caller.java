package dev.latchkey.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.internal.client.Places;
import dev.latchkey.internal.client.Settings;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who made an acquire call, and where. */
final class Caller {
  private final @Nullable Thread owner;
  private final String threadName;
  private final @Nullable Throwable stack;
  private final Collection<List<Handle>> earlierHandles;
  private volatile @Nullable String place;

  private Caller(Settings settings, boolean blocking, Collection<List<Handle>> earlierHandles) {
    Thread thread = Thread.currentThread();
    this.owner = blocking ? thread : null;
    this.threadName = thread.getName();
    this.stack = settings.warnAfter() == null ? null : new Throwable("The lock was taken here");
    this.earlierHandles = earlierHandles;
  }

  static Caller blocking(Settings settings, ThreadHandles handles) {
    return new Caller(settings, true, handles.mine());
  }

  static Caller async(Settings settings) {
    return new Caller(settings, false, List.of());
  }

  /** Returns the thread of a blocking call, or null for an async one. */
  @Nullable Thread owner() {
    return owner;
  }

  String threadName() {
    return threadName;
  }

  /** Returns where the call was made, if long holds are to be reported. */
  @Nullable Throwable stack() {
    return stack;
  }

  /** Returns the thread's open handles. The loop may read them only while the thread waits. */
  Stream<Handle> earlierHandles() {
    return earlierHandles.stream().flatMap(List::stream);
  }

  boolean canHavePlace() {
    return owner != null || stack != null;
  }

  /** Returns where in the code the call was made, or null if nobody has looked yet. */
  @Nullable String place() {
    return place;
  }

  /** Notes the place, on the caller's thread and within its call. */
  void markPlace() {
    place = Places.of(new Throwable().getStackTrace());
  }

  /** Takes the place from the stack that the call has left, if it has. */
  void findPlace() {
    if (place == null && stack != null) {
      place = Places.of(stack.getStackTrace());
    }
  }

  /** Like {@link #findPlace}, but for want of a stack takes where the thread is now. */
  void guessPlace() {
    findPlace();
    if (place == null && owner != null) {
      String guess = Places.near(owner.getStackTrace());
      // The thread may have marked the true place meanwhile.
      place = requireNonNullElse(place, guess);
    }
  }
}
