package dev.latchkey.internal.record;

import dev.latchkey.spi.StoreContext;
import java.util.LinkedHashMap;
import java.util.Map;

/** A lock or a claim that this client is using: its updater, and the tickets that it must wake. */
final class OpenRecord {
  private final RecordUpdater updater;
  private final Map<String, RecordTicket> tickets = new LinkedHashMap<>(2);
  private long requests;
  private boolean usedOfLate;

  OpenRecord(StoreContext context, StoreCalls calls, StoreClock clock, String key, String name) {
    this.updater = new RecordUpdater(context, calls, clock, key, name, this::wakeTickets);
  }

  RecordUpdater updater() {
    usedOfLate = true;
    return updater;
  }

  void add(String id, RecordTicket ticket) {
    if (tickets.put(id, ticket) == null) {
      requests++;
    }
  }

  void remove(String id) {
    tickets.remove(id);
  }

  /** Returns whether the name has had several requests, and so is likely to have more. */
  boolean isReused() {
    return requests > 1;
  }

  /** Returns whether nothing has used this since the last time that it was asked. */
  boolean hasFallenIdle() {
    boolean idle = !usedOfLate && tickets.isEmpty() && updater.isIdle();
    usedOfLate = false;
    return idle;
  }

  /** Returns whether no waiter of this client is ahead of the given one. */
  boolean isFirstWaiter(String id) {
    for (Entry entry : updater.record().entries()) {
      if (!entry.isHolder() && tickets.containsKey(entry.id())) {
        return entry.id().equals(id);
      }
    }
    return true;
  }

  /** Reads the record if anyone here waits for it. */
  void changedInStore() {
    if (tickets.values().stream().anyMatch(RecordTicket::awaitsChange)) {
      updater.submit(Transitions.READ);
    }
  }

  /** Only the client's first waiter polls. What it reads, or anyone writes, serves the others. */
  private void wakeTickets() {
    if (tickets.isEmpty()) {
      return;
    }
    LockRecord record = updater.record();
    boolean first = true;
    int found = 0;
    for (int place = 0; place < record.entries().size(); place++) {
      Entry entry = record.entries().get(place);
      RecordTicket ticket = tickets.get(entry.id());
      if (ticket == null) {
        continue;
      }
      found++;
      ticket.sawRecord(record);
      boolean hasNews =
          entry.isHolder() || (first && (!ticket.polls() || record.admits(place, entry.mode())));
      if (hasNews && ticket.isWaiting()) {
        ticket.wake();
      }
      first &= entry.isHolder();
    }
    if (found < tickets.size()) {
      Map<String, RecordTicket> missing = new LinkedHashMap<>(tickets);
      record.entries().forEach(entry -> missing.remove(entry.id()));
      missing.values().stream().filter(RecordTicket::hasJoined).forEach(RecordTicket::wake);
    }
  }
}
