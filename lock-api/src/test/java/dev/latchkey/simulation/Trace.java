package dev.latchkey.simulation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.stream.Collectors;

/** A digest of all events of a run, and the last few that concern one name. */
final class Trace {
  /** Stands for the name in an event that may concern any name, such as a fault. */
  static final String ANY_NAME = "";

  private static final int SHOWN = 40;

  private record Event(long time, int client, String what, String name, long number) {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%12.6f  client %-3d %s %s",
          time / 1e9,
          client,
          name,
          what.replace("#", Long.toString(number)));
    }
  }

  private final Deque<Event> latest = new ArrayDeque<>();
  private final String subject;
  private long digest;

  /** Keeps the events that concern a name, or none for null. */
  Trace(String subject) {
    this.subject = subject;
  }

  /** Adds an event. A {@code #} in {@code what} stands for the number. */
  void add(long time, int client, String what, String name, long number) {
    if (subject != null
        && (subject.equals(ANY_NAME) || name.equals(ANY_NAME) || name.equals(subject))) {
      latest.add(new Event(time, client, what, name, number));
      if (latest.size() > SHOWN) {
        latest.remove();
      }
    }
    digest = (digest + time + client) * 0x9E3779B97F4A7C15L + what.hashCode();
    digest = (Long.rotateLeft(digest, 29) + number) * 0x9E3779B97F4A7C15L + name.hashCode();
  }

  long digest() {
    return digest;
  }

  @Override
  public String toString() {
    return latest.stream().map(Event::toString).collect(Collectors.joining("\n"));
  }
}
