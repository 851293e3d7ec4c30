package dev.latchkey.internal.record;

import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.record.RecordTraits;
import java.util.function.Consumer;

/** The parts of one client that its tickets share. */
record Kit(
    StoreContext context,
    RecordTraits traits,
    StoreClock clock,
    TokenCounters counters,
    OpenRecords records,
    Consumer<String> onWait) {}
