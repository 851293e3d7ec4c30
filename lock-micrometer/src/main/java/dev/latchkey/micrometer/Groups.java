package dev.latchkey.micrometer;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sorts locks into a bounded number of groups. The same names always give the same group. */
final class Groups {
  /** The group of names that have none, and of all groups past the cap. */
  static final String OTHER = "other";

  static final int DEFAULT_MAX = 50;

  /** The group of an acquire whose names are in several groups. */
  private static final String MIXED = "mixed";

  private static final int MAX_LENGTH = 64;
  private static final Pattern PREFIX = Pattern.compile("([^:/#]{1," + MAX_LENGTH + "})[:/#]");

  /** Words, each with at most one digit after its first letter, as in {@code s3-sync}. */
  private static final Pattern WORDS = Pattern.compile("(\\p{L}++\\d?+\\p{L}*+([-_. ]|$))++");

  private final @Nullable UnaryOperator<String> groupOf;
  private final int max;
  private final Set<String> known = ConcurrentHashMap.newKeySet();
  private final Set<String> constants = ConcurrentHashMap.newKeySet();

  /** Takes the user's rule, or null for the usual one. */
  Groups(@Nullable UnaryOperator<String> groupOf, int max) {
    this.groupOf = groupOf;
    this.max = max;
  }

  String of(List<String> names) {
    String group =
        names.stream().map(this::of).reduce((a, b) -> a.equals(b) ? a : MIXED).orElse(OTHER);
    return group.equals(OTHER) || known.contains(group) ? group : admit(group);
  }

  private String of(String name) {
    if (groupOf != null) {
      return groupOf.apply(name);
    }
    Matcher prefix = PREFIX.matcher(name);
    if (prefix.lookingAt()) {
      return prefix.group(1);
    }
    return constants.contains(name)
            || (name.length() <= MAX_LENGTH && WORDS.matcher(name).matches() && admitConstant(name))
        ? name
        : OTHER;
  }

  /** Names of words may be users' names after all, so they get at most half of the groups. */
  private synchronized boolean admitConstant(String name) {
    if (2 * constants.size() < max) {
      constants.add(name);
    }
    return constants.contains(name);
  }

  private synchronized String admit(String group) {
    if (known.size() < max) {
      known.add(group);
    }
    return known.contains(group) ? group : OTHER;
  }
}
