package dev.latchkey.simulation;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Searches all that a client can reach for what should have gone with its call or its hold. */
final class Retained {
  private static final Set<String> SHORT_LIVED =
      Set.of(
          "Acquisition",
          "Handle",
          "LocalQueue",
          "StoreRequest",
          "StoreCall",
          "OpenRecord",
          "SessionTicket",
          "KnownQueue");

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Arrays.stream(type.getDeclaredFields())
              .filter(field -> !Modifier.isStatic(field.getModifiers()))
              .filter(field -> !field.getType().isPrimitive() && field.trySetAccessible())
              .toList();
        }
      };

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Object> unread = new ArrayDeque<>();

  private Retained() {}

  /** Describes one such object, if there is any. */
  static Optional<String> by(Client client) {
    return new Retained()
        .search(client.locks)
        .map(type -> "an object of " + type + " in client " + client.process.number);
  }

  private Optional<String> search(Object root) {
    for (visit(root); !unread.isEmpty(); ) {
      Object next = unread.remove();
      Class<?> type = next.getClass();
      if (next instanceof Collection<?> elements) {
        elements.forEach(this::visit);
      } else if (next instanceof Map<?, ?> map) {
        map.keySet().forEach(this::visit);
        map.values().forEach(this::visit);
      } else if (next instanceof ObservedStore observed) {
        visit(observed.store());
      } else if (next instanceof SessionConnection connection) {
        visit(connection.driver().waiters());

      } else if (type.isHidden() || type.getName().startsWith("dev.latchkey.internal.")) {
        if (SHORT_LIVED.contains(type.getSimpleName())) {
          return Optional.of(type.getSimpleName());
        }
        FIELDS.get(type).forEach(field -> visit(read(field, next)));
      }
    }
    return Optional.empty();
  }

  private void visit(Object object) {
    if (object != null && seen.add(object)) {
      unread.add(object);
    }
  }

  private static Object read(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
