package dev.latchkey.internal.engine;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.Deadlock;
import dev.latchkey.LockMode;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.client.WaitNote;
import dev.latchkey.internal.deadlock.DeadlockDetector;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A thread's wait of over a second while it holds locks, as the notes on those holds show it. */
final class LongWait implements DeadlockDetector.Subject {
  private final DeadlockDetector detector;
  private final Acquisition acquisition;
  private final LockSpec awaited;
  private final LocalQueue queue;
  private final long sinceMillis;
  private Set<Hold> holds = Set.of();
  private String readerId = "";
  private String id = "";
  private String vouchesFor = "";

  private LongWait(
      DeadlockDetector detector, Acquisition acquisition, LockSpec awaited, LocalQueue queue) {
    this.detector = detector;
    this.acquisition = acquisition;
    this.awaited = awaited;
    this.queue = queue;
    this.sinceMillis = System.currentTimeMillis() - NANOSECONDS.toMillis(acquisition.waitedNanos());
  }

  /** Has a wait watched. Returns null, at no cost in the store, if it can be in no deadlock. */
  static @Nullable LongWait watch(
      DeadlockDetector detector, Acquisition acquisition, LockSpec awaited, LocalQueue queue) {
    if (!detector.isOn() || acquisition.heldMeanwhile().isEmpty() || !WaitNote.canName(awaited)) {
      return null;
    }
    LongWait wait = new LongWait(detector, acquisition, awaited, queue);
    detector.add(wait);
    wait.check();
    return wait;
  }

  @Override
  public WaitNote note() {
    String place = requireNonNullElse(acquisition.caller().place(), "");
    return new WaitNote(id, awaited, readerId, sinceMillis, place, detector.breaks(), vouchesFor);
  }

  // A note says that the thread holds a, a is lost, another thread takes it and closes no cycle,
  // and this client reads the old note. It must not vouch for that note, so the wait is renamed.
  @Override
  public void check() {
    Set<Hold> held = acquisition.heldMeanwhile();
    String reader = awaited.mode() == LockMode.SHARED ? queue.requestId() : "";
    if (held.isEmpty() || acquisition.isOverdue()) {
      end();
    } else if (!held.equals(holds) || !reader.equals(readerId)) {
      holds.forEach(hold -> hold.noteWait(null));
      holds = held;
      readerId = reader;
      id = detector.nextId();
      vouchesFor = "";
      publish();
    }
  }

  @Override
  public void vouchFor(String deadlockId) {
    vouchesFor = deadlockId;
    publish();
  }

  @Override
  public void report(Deadlock deadlock) {
    acquisition.report(deadlock);
  }

  @Override
  public void fail(Deadlock deadlock) {
    acquisition.failIn(deadlock, queue.name());
  }

  void publish() {
    holds.forEach(hold -> hold.noteWait(this));
  }

  /** Takes the notes back. May be called any number of times. */
  void end() {
    detector.remove(this);
    holds.forEach(hold -> hold.noteWait(null));
    holds = Set.of();
  }
}
