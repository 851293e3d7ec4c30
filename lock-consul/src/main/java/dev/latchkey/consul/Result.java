package dev.latchkey.consul;

import dev.latchkey.internal.session.TokenOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What came of some operations: what their transaction read and wrote, or why nothing was done.
 *
 * @param keys may include those of other calls in the transaction
 * @param errors by the position of the operation that failed
 */
record Result(NavigableMap<String, Stored> keys, TokenOffset offset, Map<Integer, String> errors) {
  static Result failed(Map<Integer, String> errors) {
    return new Result(new TreeMap<>(), TokenOffset.ABSENT, errors);
  }

  boolean succeeded() {
    return errors.isEmpty();
  }

  boolean failedAt(int position) {
    return errors.containsKey(position);
  }

  boolean failedWith(String words) {
    return errors.values().stream().anyMatch(error -> error.contains(words));
  }

  Optional<Stored> get(String key) {
    return Optional.ofNullable(keys.get(key));
  }

  /** Returns a queue's requests in order. Deeper keys are those of other locks or namespaces. */
  List<Stored> requestsIn(String queue) {
    String gate = Layout.gate(queue);
    return keys.subMap(queue + "/", queue + "0").values().stream()
        .filter(stored -> stored.isLatchkeys() && !stored.key().equals(gate))
        .filter(stored -> stored.key().indexOf('/', queue.length() + 1) < 0)
        .sorted(Comparator.comparingLong(Stored::createdAt))
        .toList();
  }
}
