package dev.latchkey.internal.record;

import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The locks and claims that this client has used of late, by key. */
final class OpenRecords {
  /** Longer keeps more names at one write for an acquire, and more of them in memory. */
  private static final Duration LONGEST_IDLE = Duration.ofSeconds(10);

  private final StoreContext context;
  private final StoreCalls calls;
  private final StoreClock clock;
  private final Duration idleTime;
  private final Map<String, OpenRecord> byKey = new HashMap<>();

  OpenRecords(StoreContext context, StoreCalls calls, StoreClock clock) {
    this.context = context;
    this.calls = calls;
    this.clock = clock;
    this.idleTime = Collections.min(List.of(context.lease(), LONGEST_IDLE));
  }

  /** Returns how long an idle name is remembered, here and in the store. */
  Duration idleTime() {
    return idleTime;
  }

  /** Returns a key's record, which is forgotten once it is idle: ask again for each use. */
  OpenRecord get(String key, String name) {
    if (byKey.isEmpty()) {
      context.schedule(idleTime, this::forgetIdle);
    }
    return byKey.computeIfAbsent(key, absent -> new OpenRecord(context, calls, clock, key, name));
  }

  void changedInStore(String key) {
    OpenRecord record = byKey.get(key);
    if (record != null) {
      record.changedInStore();
    }
  }

  private void forgetIdle() {
    byKey.values().removeIf(OpenRecord::hasFallenIdle);
    if (!byKey.isEmpty()) {
      context.schedule(idleTime, this::forgetIdle);
    }
  }
}
