package dev.latchkey.tck.record;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Records in memory, served as a cloud service might: it announces changes, and tells the time in
 * whole seconds from servers whose clocks differ.
 */
final class MemoryRecords {
  static final MemoryRecords INSTANCE = new MemoryRecords();
  static final Duration TICK = Duration.ofSeconds(1);
  static final Duration MARGIN = Duration.ofMillis(200);

  private static final int PAGE = 100;

  private final NavigableMap<String, StoredRecord> records = new TreeMap<>();
  private final Map<Connection, Consumer<String>> watchers = new ConcurrentHashMap<>();
  private long writes;
  private volatile boolean throttled;

  private MemoryRecords() {}

  RecordStore connect() {
    return new Connection();
  }

  void throttle(boolean on) {
    throttled = on;
  }

  synchronized void remove(String key) {
    records.remove(key);
  }

  synchronized long count(String prefix) {
    return records.subMap(prefix, prefix + "~").size();
  }

  private <T> CompletionStage<T> serve(Supplier<T> call) {
    if (throttled) {
      return CompletableFuture.failedFuture(new IOException("Too many requests"));
    }
    synchronized (this) {
      return CompletableFuture.completedFuture(call.get());
    }
  }

  /** Writes a text, or deletes the record if there is none. */
  private Optional<String> swap(String key, String expected, String text) {
    StoredRecord found = records.get(key);
    if (!Objects.equals(expected, found == null ? null : found.version())) {
      return Optional.empty();
    }
    String version = "\"" + ++writes + "\"";
    records.compute(key, (same, old) -> text == null ? null : StoredRecord.of(key, version, text));
    watchers.values().forEach(watcher -> watcher.accept(key));
    return Optional.of(version);
  }

  private final class Connection implements RecordStore {
    @Override
    public CompletionStage<Optional<StoredRecord>> read(String key) {
      return serve(() -> Optional.ofNullable(records.get(key)));
    }

    @Override
    public CompletionStage<Optional<String>> write(String key, String expected, String text) {
      return serve(() -> swap(key, expected, text));
    }

    @Override
    public CompletionStage<Boolean> delete(String key, String expected) {
      return serve(() -> swap(key, expected, null).isPresent());
    }

    @Override
    public CompletionStage<RecordPage> list(String prefix, String cursor) {
      return serve(
          () -> {
            List<StoredRecord> page =
                records
                    .subMap(cursor == null ? prefix : cursor, false, prefix + "~", false)
                    .values()
                    .stream()
                    .limit(PAGE)
                    .toList();
            return RecordPage.of(page, page.size() < PAGE ? null : page.get(PAGE - 1).key());
          });
    }

    @Override
    public CompletionStage<Instant> time() {
      long behind = ThreadLocalRandom.current().nextLong(MARGIN.toMillis());
      return serve(() -> Instant.now().minusMillis(behind).truncatedTo(ChronoUnit.SECONDS));
    }

    @Override
    public RecordTraits traits() {
      return RecordTraits.of(400_000, Set.of(Guarantee.NO_EVICTION, Guarantee.WAKES_WAITERS))
          .withClock(TICK, MARGIN);
    }

    @Override
    public void watch(String prefix, Consumer<String> changed) {
      watchers.put(
          this,
          key -> {
            if (key.startsWith(prefix)) {
              changed.accept(key);
            }
          });
    }

    @Override
    public void close() {
      watchers.remove(this);
    }
  }
}
