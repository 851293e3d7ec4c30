package dev.latchkey;

import java.util.List;

/** What one client holds and waits for. Thread-safe, and makes no call to the store. */
public interface LockActivity {
  /** Returns the locks held now, oldest first, with the time held. Re-entries are left out. */
  List<LockEvent> holds();

  /** Returns the acquires under way, oldest first, with the time waited. */
  List<LockEvent> waits();

  /** Returns whether the client has begun to close. */
  boolean isClosed();
}
