package dev.latchkey.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;

/** Records in memory, and the virtual time in which they and their clients run, on one thread. */
final class FakeStore {
  static final long EPOCH_MILLIS = 1_800_000_000_000L;

  private static final int PAGE = 10;

  private record Task(long due, long order, Runnable action) {}

  final NavigableMap<String, StoredRecord> records = new TreeMap<>();
  RecordTraits traits = RecordTraits.of(100_000, Set.of());
  Duration clockError = Duration.ZERO;

  private final Queue<Task> tasks =
      new PriorityQueue<>(Comparator.comparingLong(Task::due).thenComparingLong(Task::order));
  private long now;
  private long scheduled;
  private int versions;
  private int clients;

  FakeClient client() {
    return new FakeClient(this, "%020x".formatted(++clients));
  }

  long now() {
    return now;
  }

  void after(Duration delay, Runnable action) {
    tasks.add(new Task(now + delay.toNanos(), scheduled++, action));
  }

  void pass(Duration time) {
    var over = new CompletableFuture<Boolean>();
    after(time, () -> over.complete(true));
    await(over);
  }

  <T> T await(CompletionStage<T> stage) {
    runUntil(stage.toCompletableFuture()::isDone);
    return stage.toCompletableFuture().join();
  }

  void runUntil(BooleanSupplier condition) {
    long limit = now + Duration.ofHours(1).toNanos();
    while (!condition.getAsBoolean()) {
      Task next = tasks.remove();
      now = next.due();
      if (now > limit) {
        throw new AssertionError("Nothing came of it in an hour");
      }
      next.action().run();
    }
  }

  /** Writes a text, or deletes the record if there is none. */
  Optional<String> swap(String key, String expected, String text) {
    if (!Objects.equals(expected, read(key).map(StoredRecord::version).orElse(null))) {
      return Optional.empty();
    }
    String version = "v" + ++versions;
    if (text == null) {
      records.remove(key);
    } else {
      assertThat(text.length()).isLessThanOrEqualTo(traits.maxBytes());
      records.put(key, StoredRecord.of(key, version, text));
    }
    return Optional.of(version);
  }

  Optional<StoredRecord> read(String key) {
    return Optional.ofNullable(records.get(key));
  }

  RecordPage list(String prefix, String cursor) {
    List<StoredRecord> page =
        records.tailMap(Objects.toString(cursor, ""), false).values().stream()
            .filter(record -> record.key().startsWith(prefix))
            .limit(PAGE)
            .toList();
    return RecordPage.of(page, page.size() == PAGE ? page.get(PAGE - 1).key() : null);
  }

  Instant time() {
    long millis = EPOCH_MILLIS + clockError.plusNanos(now).toMillis();
    return Instant.ofEpochMilli(millis - millis % traits.clockTick().toMillis());
  }
}
