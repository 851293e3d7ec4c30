package dev.latchkey.etcd;

import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.QueueRead;
import dev.latchkey.internal.session.WatchEvent;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Tells retained grants when somebody joins their queue, from the namespace's watch. Thread-safe.
 */
final class Arrivals {

  private record Awaited(
      QueueEntry own,
      Supplier<CompletionStage<QueueRead>> read,
      CompletableFuture<Boolean> ended) {}

  private final Map<String, Awaited> byQueue = new ConcurrentHashMap<>();
  private volatile boolean isWatching;

  /** Ends when an entry's queue gains another or loses this one, or the watch breaks. */
  CompletionStage<?> await(
      QueueEntry own, Runnable openWatch, Supplier<CompletionStage<QueueRead>> read) {
    String queue = QueueEntry.parentOf(own.key());
    Awaited awaited = new Awaited(own, read, new CompletableFuture<>());
    byQueue.put(queue, awaited);
    awaited.ended().thenRun(() -> byQueue.remove(queue, awaited));
    openWatch.run();
    if (isWatching) {
      catchUp(awaited);
    }
    return awaited.ended();
  }

  boolean isEmpty() {
    return byQueue.isEmpty();
  }

  void watchStarted() {
    isWatching = true;
    byQueue.values().forEach(Arrivals::catchUp);
  }

  void watchStopped() {
    isWatching = false;
  }

  void watchBroke() {
    watchStopped();
    byQueue.values().forEach(awaited -> awaited.ended().complete(true));
  }

  void report(WatchEvent event) {
    Awaited awaited = byQueue.get(QueueEntry.parentOf(event.key()));
    // The watch can lag, and still be reporting this entry's own creation and its predecessor's
    // end.
    if (awaited != null
        && event.revision() > awaited.own().position()
        && event.kind() != WatchEvent.Kind.AMENDED) {
      awaited.ended().complete(true);
    }
  }

  /** Finds those who joined before the watch, or this record of what to watch for, was there. */
  private static void catchUp(Awaited awaited) {
    awaited
        .read()
        .get()
        .whenComplete(
            (queue, failure) -> {
              if (failure != null || !queue.entries().equals(List.of(awaited.own()))) {
                awaited.ended().complete(true);
              }
            });
  }
}
