package dev.latchkey.internal.deadlock;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.deadlock.Wait.Held;
import dev.latchkey.internal.deadlock.Wait.Obstacle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Splits waits into deadlocks. A deadlock is a largest set of waits in which each is kept from all
 * its names by others of the set, and each leads to every other. No two such sets overlap, so all
 * members find the same one, wherever they start.
 */
final class Components {
  private final Map<Wait, List<Obstacle>> obstacles;

  Components(Map<Wait, List<Obstacle>> obstacles) {
    this.obstacles = obstacles;
  }

  /** Returns each deadlock's waits, from the first along what they wait for. */
  List<Set<Wait>> find() {
    List<Set<Wait>> found = new ArrayList<>();
    Deque<Set<Wait>> candidates = new ArrayDeque<>();
    candidates.add(new LinkedHashSet<>(obstacles.keySet()));
    while (!candidates.isEmpty()) {
      Set<Wait> waits = candidates.remove();
      if (waits.removeIf(wait -> hasWayOut(wait, waits))) {
        candidates.add(waits);
      } else if (!waits.isEmpty()) {
        Set<Wait> component = componentOfFirst(waits);
        if (component.size() == waits.size()) {
          found.add(component);
        } else {
          Set<Wait> rest = new LinkedHashSet<>(waits);
          rest.removeAll(component);
          waits.retainAll(component);
          candidates.addAll(List.of(waits, rest));
        }
      }
    }
    return found;
  }

  private boolean hasWayOut(Wait wait, Set<Wait> among) {
    return requireNonNull(obstacles.get(wait)).stream()
        .anyMatch(obstacle -> obstacle.holds().stream().map(Held::by).noneMatch(among::contains));
  }

  /** Returns the waits that the first leads to, and that lead back to it. */
  private Set<Wait> componentOfFirst(Set<Wait> among) {
    Map<Wait, List<Wait>> forwards = new HashMap<>();
    Map<Wait, List<Wait>> backwards = new HashMap<>();
    for (Wait wait : among) {
      for (Obstacle obstacle : requireNonNull(obstacles.get(wait))) {
        for (Held held : obstacle.holds()) {
          if (among.contains(held.by())) {
            forwards.computeIfAbsent(wait, key -> new ArrayList<>()).add(held.by());
            backwards.computeIfAbsent(held.by(), key -> new ArrayList<>()).add(wait);
          }
        }
      }
    }
    Wait first = among.iterator().next();
    Set<Wait> component = reach(first, forwards);
    component.retainAll(reach(first, backwards));
    return component;
  }

  private static Set<Wait> reach(Wait start, Map<Wait, List<Wait>> edges) {
    Set<Wait> reached = new LinkedHashSet<>();
    Deque<Wait> next = new ArrayDeque<>(List.of(start));
    while (!next.isEmpty()) {
      Wait wait = next.remove();
      if (reached.add(wait)) {
        next.addAll(edges.getOrDefault(wait, List.of()));
      }
    }
    return reached;
  }
}
