package dev.latchkey.tck.record;

import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.record.RecordLocks;
import java.util.Set;

/** Opens {@code records:memory}. */
public final class MemoryRecordProvider implements LockProvider {
  @Override
  public Set<String> schemes() {
    return Set.of("records");
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    return RecordLocks.open(MemoryRecords.INSTANCE.connect(), context, url.toString());
  }
}
