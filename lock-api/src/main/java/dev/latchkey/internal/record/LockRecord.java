package dev.latchkey.internal.record;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The content of one record: a lock's queue, a claim, or a token counter. Immutable.
 *
 * @param origin the version of the write that created the record, which tells it from earlier and
 *     later records under the same key. Empty until the record is in the store.
 * @param floor every later grant gets a token above this
 * @param ceiling the highest token that has been reserved
 * @param keepUntil the store's time until which the record is kept even with no entries
 * @param entries in order of arrival, so the holders are first
 */
record LockRecord(
    String name, String origin, long floor, long ceiling, long keepUntil, List<Entry> entries) {

  /** Returns what stands for a record that is not in the store. */
  static LockRecord absent(String name) {
    return new LockRecord(name, "", 0, 0, 0, List.of());
  }

  /** Returns this record as it is once the store has it under a version. */
  LockRecord storedAs(String version) {
    return origin.isEmpty()
        ? new LockRecord(name, version, floor, ceiling, keepUntil, entries)
        : this;
  }

  /** Returns an entry's place in the queue, or -1. */
  int indexOf(String id) {
    for (int i = 0; i < entries.size(); i++) {
      if (entries.get(i).id().equals(id)) {
        return i;
      }
    }
    return -1;
  }

  @Nullable Entry find(String id) {
    int index = indexOf(id);
    return index < 0 ? null : entries.get(index);
  }

  /** Returns whether a request at a place in the queue conflicts with nothing ahead of it. */
  boolean admits(int place, LockMode mode) {
    for (int i = 0; i < place; i++) {
      if (mode == LockMode.EXCLUSIVE || entries.get(i).mode() == LockMode.EXCLUSIVE) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether a holder has used half its lease. A healthy one renews after a third. */
  boolean hasLateHolder(StoreTime now) {
    for (Entry entry : entries) {
      long left = entry.millisLeft(now);
      if (entry.isHolder() && left > 0 && left < entry.leaseMillis() / 2) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether nothing is lost if the record is deleted. */
  boolean isGarbage(StoreTime now) {
    return keepUntil <= now.earliest() && withoutExpired(now).entries.isEmpty();
  }

  LockRecord withoutExpired(StoreTime now) {
    for (Entry entry : entries) {
      if (entry.hasExpired(now)) {
        return withEntries(entries.stream().filter(other -> !other.hasExpired(now)).toList());
      }
    }
    return this;
  }

  /** Grants the requests at the head of the queue, for as long as the reserved tokens last. */
  LockRecord withGrants() {
    LockRecord result = this;
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      if (i > 0
          && (entry.mode() == LockMode.EXCLUSIVE || entries.get(0).mode() == LockMode.EXCLUSIVE)) {
        break;
      }
      if (!entry.isHolder() && ceiling - result.floor >= Outcome.MAX_SPAN) {
        result =
            result
                .with(entry.granted(result.floor + 1))
                .withTokens(result.floor + Outcome.MAX_SPAN, ceiling);
      }
    }
    return result;
  }

  /** Replaces the entry that has the same id, or else adds this one at the end. */
  LockRecord with(Entry entry) {
    List<Entry> changed = new ArrayList<>(entries);
    int index = indexOf(entry.id());
    if (index < 0) {
      changed.add(entry);
    } else {
      changed.set(index, entry);
    }
    return withEntries(changed);
  }

  LockRecord without(Entry entry) {
    List<Entry> changed = new ArrayList<>(entries);
    changed.remove(indexOf(entry.id()));
    return withEntries(changed);
  }

  /** Raises the floor and the ceiling, and never lowers either. */
  LockRecord withTokens(long newFloor, long newCeiling) {
    return new LockRecord(
        name, origin, Math.max(floor, newFloor), Math.max(ceiling, newCeiling), keepUntil, entries);
  }

  LockRecord keptUntil(long time) {
    return new LockRecord(name, origin, floor, ceiling, time, entries);
  }

  private LockRecord withEntries(List<Entry> changed) {
    return new LockRecord(name, origin, floor, ceiling, keepUntil, changed);
  }
}
