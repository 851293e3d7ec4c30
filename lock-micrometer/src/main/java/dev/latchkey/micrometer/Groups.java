package dev.latchkey.micrometer;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sorts locks into a bounded number of groups. The same names always give the same group. */
final class Groups {
  /** The group of names that have none, and of all groups past the cap. */
  static final String OTHER = "other";

  static final int DEFAULT_MAX = 50;

  /** The group of an acquire whose names are in several groups. */
  private static final String MIXED = "mixed";

  private static final Pattern PREFIX = Pattern.compile("([^:/#]{1,64})[:/#]");

  private final UnaryOperator<String> groupOf;
  private final int max;
  private final Set<String> known = ConcurrentHashMap.newKeySet();

  Groups(UnaryOperator<String> groupOf, int max) {
    this.groupOf = groupOf;
    this.max = max;
  }

  static String prefixOf(String name) {
    Matcher prefix = PREFIX.matcher(name);
    return prefix.lookingAt() ? prefix.group(1) : OTHER;
  }

  String of(List<String> names) {
    String group =
        names.stream().map(groupOf).reduce((a, b) -> a.equals(b) ? a : MIXED).orElse(OTHER);
    return group.equals(OTHER) || known.contains(group) ? group : admit(group);
  }

  private synchronized String admit(String group) {
    if (known.size() < max) {
      known.add(group);
    }
    return known.contains(group) ? group : OTHER;
  }
}
