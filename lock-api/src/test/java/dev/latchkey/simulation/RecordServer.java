package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.MILLISECOND;
import static java.time.Duration.ofMillis;

import dev.latchkey.Guarantee;
import dev.latchkey.internal.record.Keys;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A store of versioned records, for the record kit. Its clock may be coarse, and may lag. */
final class RecordServer implements SimulatedStore {
  private static final long EPOCH_MILLIS = 1_800_000_000_000L;
  private static final int PAGE = 100;

  /** Never reached, since descriptions differ in length from one machine to the next. */
  private static final int MAX_BYTES = 1_000_000;

  private record Watcher(Link link, String prefix, Consumer<String> changed) {}

  private final World world;
  private final RecordTraits traits;
  private final NavigableMap<String, StoredRecord> records = new TreeMap<>();
  private final List<Watcher> watchers = new ArrayList<>();
  private final List<Link> links = new ArrayList<>();
  private final Keys keys = new Keys("simulated");
  private long versions;

  RecordServer(World world) {
    Dice dice = world.dice;
    this.world = world;
    this.traits =
        RecordTraits.of(MAX_BYTES, dice.oneIn(2) ? Set.of(Guarantee.WAKES_WAITERS) : Set.of())
            .withClock(ofMillis(dice.pick(1, 1_000)), ofMillis(dice.pick(0, 300)))
            .withPollInterval(ofMillis(dice.pick(100, 500)));
  }

  @Override
  public LockStore connect(StoreContext context, Link link) {
    links.add(link);
    return RecordLocks.of(new Connection(link), context);
  }

  @Override
  public boolean has(Request request) {
    StoredRecord record = records.get(keys.lock(request.name()));
    return record != null && record.text().contains(request.id() + " ");
  }

  @Override
  public Optional<String> residue() {
    // Only clients delete records, and a fleet that has migrated leaves none on the old store.
    return startingWith(keys.namesPrefix(), null)
        .filter(record -> links.stream().anyMatch(Link::isInUse))
        .map(record -> "the record " + record.text())
        .findFirst();
  }

  private Optional<String> write(String key, String expected, String text) {
    if (!hasVersion(key, expected)) {
      return Optional.empty();
    }
    String version = Long.toString(++versions);
    records.put(key, StoredRecord.of(key, version, text));
    announce(key);
    return Optional.of(version);
  }

  private boolean delete(String key, String expected) {
    if (!hasVersion(key, expected)) {
      return false;
    }
    records.remove(key);
    announce(key);
    return true;
  }

  private boolean hasVersion(String key, String expected) {
    StoredRecord record = records.get(key);
    boolean matches = Objects.equals(expected, record == null ? null : record.version());
    if (!matches) {
      world.count(Count.WRITE_CONFLICTS);
    }
    return matches;
  }

  private void announce(String key) {
    watchers.removeIf(watcher -> !watcher.link.isInUse());
    for (Watcher watcher : watchers) {
      if (key.startsWith(watcher.prefix)) {
        watcher.link.hint(() -> watcher.changed.accept(key));
      }
    }
  }

  private RecordPage list(String prefix, String cursor) {
    List<StoredRecord> page = startingWith(prefix, cursor).limit(PAGE).toList();
    return RecordPage.of(page, page.size() < PAGE ? null : page.get(PAGE - 1).key());
  }

  private Stream<StoredRecord> startingWith(String prefix, String after) {
    return Stream.iterate(
            records.higherEntry(after == null ? prefix : after),
            Objects::nonNull,
            entry -> records.higherEntry(entry.getKey()))
        .map(Map.Entry::getValue)
        .takeWhile(record -> record.key().startsWith(prefix));
  }

  private Instant time() {
    long tick = traits.clockTick().toMillis();
    long lag = world.dice.pick(0, 1) * traits.clockMargin().toMillis();
    return Instant.ofEpochMilli((EPOCH_MILLIS + world.now() / MILLISECOND - lag) / tick * tick);
  }

  private final class Connection implements RecordStore {
    private final Link link;

    Connection(Link link) {
      this.link = link;
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> read(String key) {
      return link.call(() -> Optional.ofNullable(records.get(key)));
    }

    @Override
    public CompletionStage<Optional<String>> write(String key, String expected, String text) {
      return link.call(() -> RecordServer.this.write(key, expected, text));
    }

    @Override
    public CompletionStage<Boolean> delete(String key, String expected) {
      return link.call(() -> RecordServer.this.delete(key, expected));
    }

    @Override
    public CompletionStage<RecordPage> list(String prefix, String cursor) {
      return link.call(() -> RecordServer.this.list(prefix, cursor));
    }

    @Override
    public CompletionStage<Instant> time() {
      return link.call(RecordServer.this::time);
    }

    @Override
    public RecordTraits traits() {
      return traits;
    }

    @Override
    public void watch(String prefix, Consumer<String> changed) {
      if (traits.guarantees().contains(Guarantee.WAKES_WAITERS)) {
        watchers.add(new Watcher(link, prefix, changed));
      }
    }

    @Override
    public void close() {}
  }
}
