package dev.latchkey.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockMode;
import dev.latchkey.internal.client.LockSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The open handles of each thread's blocking calls, oldest first. A thread sees only its own. */
final class ThreadHandles {
  // Not static, since two clients on one thread must not re-enter each other's holds.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable Map<String, List<Handle>>> byName = new ThreadLocal<>();

  /** Returns a view of this thread's handles, a list for each name. */
  Collection<List<Handle>> mine() {
    Map<String, List<Handle>> mine = byName.get();
    return mine == null ? List.of() : mine.values();
  }

  void add(Handle handle) {
    Map<String, List<Handle>> mine = byName.get();
    if (mine == null) {
      mine = new HashMap<>(4);
      byName.set(mine);
    }
    for (String name : handle.names()) {
      mine.computeIfAbsent(name, key -> new ArrayList<>(1)).add(handle);
    }
  }

  void remove(Handle handle) {
    Map<String, List<Handle>> mine = requireNonNull(byName.get());
    for (String name : handle.names()) {
      List<Handle> handles = requireNonNull(mine.get(name));
      handles.remove(handles.lastIndexOf(handle));
      if (handles.isEmpty()) {
        mine.remove(name);
      }
    }
    if (mine.isEmpty()) {
      // A pooled thread may outlive the client and its class loader.
      byName.set(null);
    }
  }

  /**
   * Returns the handles that an acquire would re-enter, by name.
   *
   * @throws IllegalStateException if it would need to turn a shared hold into an exclusive one
   */
  Map<String, Handle> reenteredBy(LockSpec spec) {
    Map<String, List<Handle>> mine = byName.get();
    if (mine == null || !spec.reentrant()) {
      return Map.of();
    }
    Map<String, Handle> outer = new HashMap<>();
    List<String> upgrades = new ArrayList<>();
    for (String name : spec.names()) {
      List<Handle> handles = mine.getOrDefault(name, List.of());
      Optional<Handle> strongEnough =
          handles.stream()
              .filter(h -> h.mode() == LockMode.EXCLUSIVE || h.mode() == spec.mode())
              .findFirst();
      if (strongEnough.isPresent()) {
        if (!spec.needsAll()) {
          return Map.of(name, strongEnough.get());
        }
        outer.put(name, strongEnough.get());
      } else if (!handles.isEmpty()) {
        upgrades.add(name);
      }
    }
    if (upgrades.size() >= (spec.needsAll() ? 1 : spec.names().size())) {
      throw new IllegalStateException(
          "This thread holds the read lock of "
              + LockSpec.describe(upgrades)
              + "; release it before asking for the write lock");
    }
    return outer;
  }

  /** Returns this thread's latest open handle that came from an equivalent lock. */
  Optional<Handle> latest(LockSpec spec) {
    Map<String, List<Handle>> mine = byName.get();
    if (mine == null) {
      return Optional.empty();
    }
    Handle latest = null;
    for (String name : spec.needsAll() ? spec.names().subList(0, 1) : spec.names()) {
      Handle found = lastOf(mine.getOrDefault(name, List.of()), spec);
      if (found != null && (latest == null || found.sequence() > latest.sequence())) {
        latest = found;
      }
    }
    return Optional.ofNullable(latest);
  }

  // From the end, or unwinding a deep recursion would take quadratic time.
  private static @Nullable Handle lastOf(List<Handle> handles, LockSpec spec) {
    for (int i = handles.size() - 1; i >= 0; i--) {
      Handle handle = handles.get(i);
      List<String> names = handle.names();
      if (handle.mode() == spec.mode()
          && (spec.needsAll() ? names.equals(spec.names()) : names.size() == 1)) {
        return handle;
      }
    }
    return null;
  }
}
