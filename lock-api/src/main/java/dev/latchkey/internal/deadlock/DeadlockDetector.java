package dev.latchkey.internal.deadlock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.Deadlock;
import dev.latchkey.DeadlockPolicy;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.WaitNote;
import dev.latchkey.internal.request.Requests;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Watches one client's long waits. In each round it reads the locks that they lead to, has each
 * wait vouch for the cycle that it is in, and acts on those for which all members have vouched.
 * With no such wait it does nothing. For the loop only.
 */
public final class DeadlockDetector {
  /** The pause after a change, when other clients may be about to vouch. It then doubles. */
  private static final long SHORTEST_PAUSE_NANOS = MILLISECONDS.toNanos(100);

  /** Longer would cost fewer reads, and delay a report by as much. */
  private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(500);

  /** A wait of this client. */
  public interface Subject {
    /** Returns the note that is in the store, or on its way there. */
    WaitNote note();

    /** Gives the wait a new id if its holds have changed, or removes it if it is over. */
    void check();

    /** Puts a deadlock's id in the note, or none for the empty string. */
    void vouchFor(String deadlockId);

    /** Tells the log and the listeners. */
    void report(Deadlock deadlock);

    /** Fails the wait. */
    void fail(Deadlock deadlock);
  }

  private final Context context;
  private final Requests requests;

  /** Each with the id of the last deadlock that was reported for it. */
  private final Map<Subject, String> subjects = new LinkedHashMap<>();

  /** What the last round needed. The next reads all of it at once, and not link after link. */
  private Map<String, Integer> lastNames = Map.of();

  private long pauseNanos;
  private boolean isRunning;

  /** Creates the detector of a new client. */
  public DeadlockDetector(Context context, Requests requests) {
    this.context = context;
    this.requests = requests;
  }

  public boolean isOn() {
    return context.settings().deadlocks() != DeadlockPolicy.OFF;
  }

  public boolean breaks() {
    return context.settings().deadlocks() == DeadlockPolicy.BREAK;
  }

  public String nextId() {
    return context.nextId();
  }

  public void add(Subject wait) {
    subjects.put(wait, "");
    pauseNanos = SHORTEST_PAUSE_NANOS;
    if (!isRunning) {
      planRound();
    }
  }

  public void remove(Subject wait) {
    subjects.remove(wait);
  }

  private void planRound() {
    isRunning = true;
    context.loop().after(pauseNanos, this::beginRound);
    pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
  }

  private void beginRound() {
    if (subjects.isEmpty()) {
      isRunning = false;
      lastNames = Map.of();
    } else {
      read(new WaitGraph(), notes(), lastNames);
    }
  }

  private void read(WaitGraph graph, List<WaitNote> starts, Map<String, Integer> names) {
    CompletableFuture<?>[] reads =
        names.entrySet().stream()
            .filter(name -> !graph.hasRead(name.getKey(), name.getValue()))
            .map(
                name ->
                    requests
                        .inspect(name.getKey(), name.getValue())
                        .thenAccept(found -> graph.add(name.getKey(), found, name.getValue())))
            .toArray(CompletableFuture<?>[]::new);
    // A task of its own, so that the loop logs what it throws.
    CompletableFuture.allOf(reads)
        .whenComplete(
            (done, failure) ->
                context.loop().execute(() -> afterReads(graph, starts, failure == null)));
  }

  private void afterReads(WaitGraph graph, List<WaitNote> starts, boolean succeeded) {
    if (!succeeded || subjects.isEmpty()) {
      // With a lock unread, part of a deadlock could pass for the whole, and get a second victim.
      lastNames = Map.of();
      planRound();
      return;
    }
    Map<String, Integer> names = graph.namesReachedFrom(starts);
    if (names.entrySet().stream().allMatch(name -> graph.hasRead(name.getKey(), name.getValue()))) {
      lastNames = names;
      try {
        conclude(graph.cycles());
      } finally {
        planRound();
      }
    } else {
      read(graph, starts, names);
    }
  }

  private void conclude(List<Cycle> cycles) {
    List.copyOf(subjects.keySet()).forEach(Subject::check);
    Map<String, Subject> inNoCycle = new LinkedHashMap<>();
    subjects.keySet().forEach(wait -> inNoCycle.put(wait.note().id(), wait));
    for (Cycle cycle : cycles) {
      List<CycleMember> own =
          cycle.victimFirst().stream()
              .filter(one -> inNoCycle.containsKey(one.note().id()))
              .toList();
      List<Subject> waits = own.stream().map(one -> inNoCycle.remove(one.note().id())).toList();
      // Having vouched in an earlier round, this client has read the locks again since.
      boolean isConfirmed =
          cycle.isVouchedFor()
              && waits.stream().allMatch(wait -> wait.note().vouchesFor().equals(cycle.id()));
      waits.forEach(wait -> vouch(wait, cycle.id()));
      if (isConfirmed && !waits.isEmpty()) {
        act(cycle, waits, own.get(0).isVictim());
      }
    }
    inNoCycle.values().forEach(wait -> vouch(wait, ""));
  }

  private void vouch(Subject wait, String deadlockId) {
    if (!wait.note().vouchesFor().equals(deadlockId)) {
      wait.vouchFor(deadlockId);
      pauseNanos = SHORTEST_PAUSE_NANOS;
    }
  }

  private void act(Cycle cycle, List<Subject> waits, boolean firstIsVictim) {
    Subject first = waits.get(0);
    if (!cycle.id().equals(subjects.put(first, cycle.id()))) {
      first.report(cycle);
    }
    if (firstIsVictim) {
      first.fail(cycle);
    }
  }

  private List<WaitNote> notes() {
    return subjects.keySet().stream().map(Subject::note).toList();
  }
}
