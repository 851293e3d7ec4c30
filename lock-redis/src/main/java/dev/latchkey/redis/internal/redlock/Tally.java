package dev.latchkey.redis.internal.redlock;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The answers to one question, so far.
 *
 * @param pending how many nodes may still answer
 */
record Tally<T>(Map<RedlockNode, T> answers, int pending) {
  int size() {
    return answers.size();
  }

  int count(Predicate<T> test) {
    int count = 0;
    for (T answer : answers.values()) {
      count += test.test(answer) ? 1 : 0;
    }
    return count;
  }

  List<RedlockNode> nodes(Predicate<T> test) {
    return answers.keySet().stream().filter(node -> test.test(answers.get(node))).toList();
  }
}
