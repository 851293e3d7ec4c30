package dev.latchkey.internal.request;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * This client's queued requests for each name, in order. Only the first few can be next in line, so
 * only they poll for a lost hint, and a long queue costs the store no more than a short one.
 */
final class PollLimiter {
  /** Covers requests that the store queued in another order than their answers came back in. */
  private static final int POLLING = 16;

  private final Map<String, Set<PendingRequest>> queued = new HashMap<>();

  /** Adds a request unless it is there, and returns whether it is among the first few. */
  boolean add(PendingRequest request) {
    Set<PendingRequest> queue =
        queued.computeIfAbsent(request.name(), name -> new LinkedHashSet<>());
    queue.add(request);
    return queue.size() <= POLLING || queue.stream().limit(POLLING).anyMatch(request::equals);
  }

  void remove(PendingRequest request, boolean wasGranted) {
    Set<PendingRequest> queue = queued.get(request.name());
    if (queue == null || !queue.remove(request)) {
      return;
    }
    if (queue.isEmpty()) {
      queued.remove(request.name());
    } else if (queue.size() >= POLLING) {
      // Readers are granted together, so one that finds itself granted speaks for those behind it.
      boolean readersAreIn = wasGranted && request.isShared();
      queue.stream()
          .skip(POLLING - 1)
          .findFirst()
          .ifPresent(next -> next.checkSoon(readersAreIn && next.isShared()));
    }
  }
}
