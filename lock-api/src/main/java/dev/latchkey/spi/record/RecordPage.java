package dev.latchkey.spi.record;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The store's answer to {@link RecordStore#list}. Immutable. */
public final class RecordPage {
  private final List<StoredRecord> records;
  private final @Nullable String next;

  private RecordPage(List<StoredRecord> records, @Nullable String next) {
    this.records = List.copyOf(records);
    this.next = next;
  }

  /** Some records, and the cursor of the next page: null after the last. */
  public static RecordPage of(List<StoredRecord> records, @Nullable String next) {
    return new RecordPage(records, next);
  }

  /** Returns the records on this page. */
  public List<StoredRecord> records() {
    return records;
  }

  /** Returns the cursor of the next page, or null if this is the last. */
  public @Nullable String next() {
    return next;
  }
}
