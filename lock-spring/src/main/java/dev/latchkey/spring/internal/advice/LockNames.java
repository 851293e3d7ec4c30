package dev.latchkey.spring.internal.advice;

import dev.latchkey.spi.Names;
import dev.latchkey.spi.Printable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.EvaluationException;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** Turns a call's arguments into the names to lock. */
public final class LockNames {
  private final String name;
  private final List<KeyExpression> keys;

  LockNames(String name, String[] keys, Method method, BeanFactory beans) {
    if (name.isEmpty() && keys.length == 0) {
      throw new IllegalArgumentException("give a name, a key or both");
    }
    if (name.contains("#")) {
      throw new IllegalArgumentException(
          "the name "
              + Printable.quote(name)
              + " is plain text; put expressions in key, as in name = \"sku\", key = \"#sku\"");
    }
    if (!name.isEmpty()) {
      Names.check(name);
    }
    this.name = name;
    this.keys = Stream.of(keys).map(key -> new KeyExpression(key, method, beans)).toList();
  }

  /** Returns whether the declaration alone shows that there can be several names. */
  boolean declaresSeveral() {
    return keys.size() > 1 || keys.stream().anyMatch(KeyExpression::isCollectionParameter);
  }

  /** Returns one name or more, without duplicates. */
  List<String> evaluate(@Nullable Object[] arguments) {
    if (keys.isEmpty()) {
      return List.of(name);
    }
    String prefix = name.isEmpty() || name.endsWith(":") ? name : name + ":";
    Set<String> names = new LinkedHashSet<>();
    for (KeyExpression key : keys) {
      try {
        elements(key.evaluate(arguments)).forEach(value -> names.add(prefix + text(value)));
      } catch (EvaluationException | IllegalArgumentException e) {
        throw new IllegalArgumentException("the key " + key + " failed: " + e.getMessage(), e);
      }
    }
    if (names.isEmpty()) {
      throw new IllegalArgumentException("the keys " + keys + " are empty, so name no lock");
    }
    return List.copyOf(names);
  }

  /** Returns a key as text, and refuses one that another process would write differently. */
  public static String text(@Nullable Object key) {
    if (key == null) {
      throw new IllegalArgumentException("a lock's key must not be null");
    }
    if (key instanceof Enum<?> constant) {
      return constant.name();
    }
    if (!hasOwnText(key.getClass())) {
      throw new IllegalArgumentException(withoutText(key.getClass()));
    }
    return key.toString();
  }

  static boolean hasOwnText(Class<?> type) {
    Method toString = ReflectionUtils.findMethod(type, "toString");
    return toString != null && toString.getDeclaringClass() != Object.class;
  }

  static String withoutText(Class<?> type) {
    return type.getTypeName()
        + " has no toString of its own, so equal keys would name different locks; use an id";
  }

  static boolean isCollection(Class<?> type) {
    return Collection.class.isAssignableFrom(type)
        || (type.isArray() && type != byte[].class && type != char[].class);
  }

  private static Collection<?> elements(@Nullable Object value) {
    if (value == null || !isCollection(value.getClass())) {
      return Collections.singleton(value);
    }
    return value instanceof Collection<?> all
        ? all
        : Arrays.asList(ObjectUtils.toObjectArray(value));
  }
}
