package dev.latchkey.internal.engine;

import dev.latchkey.internal.request.Grant;
import dev.latchkey.internal.request.Requests;
import dev.latchkey.internal.time.Loop;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A client's retained grants: limits their number, and learns which names are not worth it.
 *
 * <p>A retention is <i>wasted</i> if it served no hold and kept another client waiting, or may
 * have, where the store does not say. The name's next release is then a plain one. Each waste in a
 * row makes that four times as many, so clients that take turns soon stop retaining.
 */
final class Retentions {
  /** Each costs memory and renewals like a hold. Past this many, the oldest goes back. */
  static final int LIMIT = 4_096;

  private static final int PENALTY_FACTOR = 4;
  private static final int MOST_PLAIN_RELEASES = 65_536;

  private static final class Penalty {
    int size;
    int left;
  }

  private final Loop loop;
  private final Requests requests;
  private final Set<Retention> oldestFirst = new LinkedHashSet<>();
  private final Map<String, Penalty> penalties = new LinkedHashMap<>();

  Retentions(Loop loop, Requests requests) {
    this.loop = loop;
    this.requests = requests;
  }

  /** Begins to retain a queue's grant, unless this release should be a plain one. */
  @Nullable Retention begin(LocalQueue queue, Grant grant) {
    Penalty penalty = penalties.get(queue.name());
    if (penalty != null && penalty.left > 0) {
      penalty.left--;
      return null;
    }
    if (requests.isClosing()) {
      return null;
    }
    if (oldestFirst.size() == LIMIT) {
      Retention oldest = oldestFirst.iterator().next();
      oldestFirst.remove(oldest);
      oldest.recall();
    }
    Retention retention = new Retention(this, queue, grant);
    oldestFirst.add(retention);
    retention.watch();
    return retention;
  }

  /** Gives back every grant, or has it given back when its hold ends. */
  void recallAll() {
    List.copyOf(oldestFirst).forEach(Retention::recall);
  }

  void paidOff(String name) {
    penalties.remove(name);
  }

  void ended(Retention retention, boolean wasWasted) {
    oldestFirst.remove(retention);
    if (wasWasted) {
      Penalty penalty = penalties.computeIfAbsent(retention.name(), name -> new Penalty());
      penalty.size = Math.min(MOST_PLAIN_RELEASES, Math.max(1, penalty.size * PENALTY_FACTOR));
      penalty.left = penalty.size;
      if (penalties.size() > LIMIT) {
        penalties.remove(penalties.keySet().iterator().next());
      }
    }
  }

  boolean hearsOfWaiters() {
    return requests.hearsOfWaiters();
  }

  Loop loop() {
    return loop;
  }
}
