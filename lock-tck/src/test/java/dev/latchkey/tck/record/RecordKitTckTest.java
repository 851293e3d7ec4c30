package dev.latchkey.tck.record;

import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Disruption;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.StoreFixture;
import java.time.Duration;

/** The kit with a coarse clock and a watch. The example provider has an exact one, and polls. */
class RecordKitTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    MemoryRecords store = MemoryRecords.INSTANCE;
    return StoreFixture.at("records:memory")
        .without(Capability.CHILD_JVM, "the store lives inside one JVM")
        .withLease(Duration.ofSeconds(2))
        .withSlack(MemoryRecords.TICK.plus(MemoryRecords.MARGIN).multipliedBy(2))
        .withDeletion((namespace, name) -> store.remove(RecordLocks.keyOf(namespace, name)))
        .withEntryCount(namespace -> store.count(RecordLocks.prefixOf(namespace)))
        .withOutage(Disruption.of(() -> store.throttle(true), () -> store.throttle(false)));
  }
}
