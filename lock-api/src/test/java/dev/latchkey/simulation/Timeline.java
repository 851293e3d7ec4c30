package dev.latchkey.simulation;

import java.util.PriorityQueue;

/** Virtual time, in nanoseconds: it jumps from each event to the next. */
final class Timeline {
  static final long MILLISECOND = 1_000_000;
  static final long SECOND = 1_000 * MILLISECOND;

  private record Event(long time, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private long now;
  private long added;

  long now() {
    return now;
  }

  void at(long time, Runnable action) {
    events.add(new Event(Math.max(now, time), added++, action));
  }

  void after(long delay, Runnable action) {
    at(now + delay, action);
  }

  /** Runs the next event and returns true or, if there is none by {@code limit}, moves to that. */
  boolean step(long limit) {
    if (events.isEmpty() || events.peek().time > limit) {
      now = limit;
      return false;
    }
    Event next = events.remove();
    now = next.time;
    next.action.run();
    return true;
  }
}
