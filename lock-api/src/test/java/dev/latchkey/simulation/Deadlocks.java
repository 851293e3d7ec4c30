package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.MILLISECOND;
import static dev.latchkey.simulation.Timeline.SECOND;

import dev.latchkey.Deadlock;
import dev.latchkey.DeadlockPolicy;
import dev.latchkey.LockMode;
import dev.latchkey.Participant;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.simulation.NestingThread.Call;
import dev.latchkey.simulation.NestingThread.Held;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Starts threads that deadlock, and holds what the clients say of them against the truth. */
final class Deadlocks {
  private static final long LOOK_EVERY = 100 * MILLISECOND;

  /** What must stay the same for a deadlock to count as the same one. */
  private record State(List<Call> calls, List<Object> details) {}

  private record Report(Client by, Set<Call> calls) {}

  private final World world;
  private final Map<String, NestingThread> threads = new LinkedHashMap<>();
  private final Map<String, ObservedTicket> tickets = new HashMap<>();
  private final Set<Report> reports = new HashSet<>();
  private final Set<String> reportedIds = new HashSet<>();
  private final Set<String> brokenIds = new HashSet<>();
  private Map<State, Long> firstSeen = Map.of();

  Deadlocks(World world) {
    this.world = world;
  }

  /** Picks a client's policy. Some fleets agree, and the others mix all three. */
  DeadlockPolicy nextPolicy() {
    return switch ((int) (world.scenario.seed() % 3)) {
      case 0 -> DeadlockPolicy.REPORT;
      case 1 -> DeadlockPolicy.BREAK;
      default -> world.dice.pick(List.of(DeadlockPolicy.values()));
    };
  }

  void startThreads(Client client, Supplier<Wanted> choice) {
    if (threads.isEmpty() && world.scenario.isCalm()) {
      look();
    }
    for (int i = 0; i < world.scenario.workers(); i++) {
      NestingThread thread = new NestingThread(world, client, "thread-" + threads.size(), choice);
      threads.put(thread.name, thread);
      thread.start();
    }
  }

  void add(ObservedTicket ticket) {
    if (world.scenario.nests()) {
      tickets.put(ticket.request.id(), ticket);
    }
  }

  /** Checks a report: at one instant, all its threads must have waited and held as it says. */
  void checkReported(ClientProcess by, Deadlock deadlock) {
    world.note(by, "reports " + namesOf(deadlock), Trace.ANY_NAME, 0);
    List<Call> calls = callsOf(deadlock);
    if (reportedIds.add(deadlock.id())) {
      world.count(Count.DEADLOCKS);
      if (calls.size() > 2) {
        world.count(Count.DEADLOCKS_OF_3_OR_MORE);
      }
      if (deadlock.members().stream().anyMatch(member -> member.writerAhead().isPresent())) {
        world.count(Count.DEADLOCKS_BEHIND_A_WRITER);
      }
    }
    calls.stream()
        .map(call -> call.thread.client)
        .filter(client -> client.process == by)
        .forEach(client -> reports.add(new Report(client, Set.copyOf(calls))));
  }

  /** Checks a wait that has failed: no other wait of its deadlock may have been failed. */
  void checkBroken(Call victim, Deadlock deadlock) {
    world.count(Count.DEADLOCKS_BROKEN);
    List<Call> calls = callsOf(deadlock);
    // If part of it has gone by itself, the rest is another deadlock, with a victim of its own.
    boolean hasChanged =
        calls.stream().anyMatch(call -> call != victim && !call.wasBroken && hasEndedOrLost(call))
            || deadlock.members().stream().anyMatch(this::hasLostItsPlace);
    if (policyOf(victim) != DeadlockPolicy.BREAK
        || !brokenIds.add(deadlock.id())
        || (!hasChanged && calls.stream().anyMatch(call -> call.wasBroken))) {
      fail(Property.ONE_VICTIM, victim.thread.name + " need not fail for " + namesOf(deadlock));
    }
    victim.wasBroken = true;
  }

  private boolean hasEndedOrLost(Call call) {
    return call != call.thread.waitingIn()
        || !call.outer.stream().allMatch(held -> held.handle().isHeld());
  }

  private boolean hasLostItsPlace(Deadlock.Member member) {
    return Stream.concat(member.holds().values().stream(), member.writerAhead().stream())
        .map(request -> tickets.get(request.id()))
        .anyMatch(ticket -> ticket.mayBeRevoked || ticket.releasedAt != Nanos.NEVER);
  }

  /** Returns the members' calls at the last instant at which the deadlock was true. */
  private List<Call> callsOf(Deadlock deadlock) {
    List<Deadlock.Member> members = deadlock.members();
    // The last such instant is the present, or the end of a wait or of a hold.
    TreeSet<Long> instants = new TreeSet<>(Set.of(world.now()));
    for (Deadlock.Member member : members) {
      threadOf(member).calls.forEach(call -> instants.add(call.end));
      member.holds().values().forEach(hold -> instants.add(tickets.get(hold.id()).releasedAt));
    }
    long oldest = world.scenario.isCalm() ? world.now() - SECOND : 0;
    if (members.stream().allMatch(member -> isBlockedWithin(member, members))) {
      for (long instant : instants.subSet(oldest, true, world.now(), true).descendingSet()) {
        List<Call> calls = members.stream().flatMap(one -> callAt(instant, one).stream()).toList();
        if (calls.size() == members.size()) {
          return calls;
        }
      }
    }
    fail(Property.NO_FALSE_DEADLOCK, "there was no deadlock of " + namesOf(deadlock));
    return List.of();
  }

  private static boolean isBlockedWithin(Deadlock.Member member, List<Deadlock.Member> all) {
    boolean cannotShare = member.mode() == LockMode.EXCLUSIVE || member.writerAhead().isPresent();
    return member.waitsFor().stream()
        .allMatch(
            name ->
                all.stream()
                    .flatMap(other -> Stream.ofNullable(other.holds().get(name)))
                    .anyMatch(hold -> cannotShare || hold.mode() == LockMode.EXCLUSIVE));
  }

  private Optional<Call> callAt(long instant, Deadlock.Member member) {
    return threadOf(member).calls.stream()
        .filter(call -> call.start <= instant && instant <= call.end)
        .filter(call -> call.wanted.mode() == member.mode() && waitsFor(call, member.waitsFor()))
        .filter(
            call ->
                member.holds().entrySet().stream()
                    .allMatch(hold -> holds(call, hold.getKey(), hold.getValue(), instant)))
        .findFirst();
  }

  private static boolean waitsFor(Call call, List<String> names) {
    return call.wanted.names().containsAll(names)
        && (call.wanted.kind() == Wanted.Kind.ALL_OF || names.containsAll(call.wanted.names()));
  }

  private boolean holds(Call call, String name, Participant hold, long instant) {
    ObservedTicket ticket = tickets.get(hold.id());
    boolean isOwn =
        (call.wanted.kind() == Wanted.Kind.ALL_OF && call.wanted.names().contains(name))
            || call.outer.stream()
                .map(Held::handle)
                .filter(handle -> handle.names().contains(name))
                .anyMatch(handle -> handle.fencingToken(name) == hold.token().orElseThrow());
    return isOwn && ticket.madeAt <= instant && instant <= ticket.releasedAt;
  }

  /** Checks that each deadlock that has lasted long enough has been reported, or broken. */
  private void look() {
    Map<State, Long> seen = new LinkedHashMap<>();
    List<Call> waiting =
        threads.values().stream()
            .flatMap(thread -> Stream.ofNullable(thread.waitingIn()))
            .filter(call -> policyOf(call) != DeadlockPolicy.OFF)
            .filter(call -> !TrueDeadlocks.heldBy(call).isEmpty())
            .toList();
    for (List<Call> calls : new TrueDeadlocks(waiting).find()) {
      State state = new State(calls, calls.stream().flatMap(this::detailsOf).toList());
      long since = firstSeen.getOrDefault(state, world.now());
      seen.put(state, since);
      // It formed up to one look before it was first seen.
      if (world.now() - since == allowance() - LOOK_EVERY) {
        checkFound(calls);
      }
    }
    firstSeen = seen;
    if (world.isActive()) {
      world.timeline.after(LOOK_EVERY, this::look);
    }
  }

  /** On a store of records a note must win a race with the other clients' writes. */
  private long allowance() {
    return (world.scenario.stores().contains(Scenario.StoreKind.RECORD) ? 5 : 3) * SECOND;
  }

  private Stream<Object> detailsOf(Call call) {
    List<String> awaited = TrueDeadlocks.awaitedBy(call);
    List<ObservedTicket> writers =
        call.wanted.mode() == LockMode.EXCLUSIVE
            ? List.of()
            : world.history(awaited.get(0)).requests().stream()
                .filter(ticket -> ticket.request.mode() == LockMode.EXCLUSIVE)
                .limit(1)
                .toList();
    return Stream.of(awaited, TrueDeadlocks.heldBy(call), writers);
  }

  private void checkFound(List<Call> calls) {
    // A client of the new store alone cannot see a bridge's reader that queues in the old one.
    if (calls.stream().anyMatch(call -> call.wanted.mode() == LockMode.SHARED)
        && calls.stream().map(call -> call.thread.client.firstStore).distinct().count() > 1) {
      return;
    }
    world.count(Count.DEADLOCKS_THAT_LASTED);
    List<String> names = calls.stream().map(call -> call.thread.name).toList();
    for (Call call : calls) {
      if (policyOf(call) == DeadlockPolicy.BREAK) {
        fail(Property.DEADLOCK_FOUND, "no wait has failed for " + names);
      } else if (!reports.contains(new Report(call.thread.client, Set.copyOf(calls)))) {
        fail(Property.DEADLOCK_FOUND, "the client of " + call.thread.name + " missed " + names);
      }
    }
  }

  private static DeadlockPolicy policyOf(Call call) {
    return call.thread.client.process.context.settings().deadlocks();
  }

  private NestingThread threadOf(Deadlock.Member member) {
    return threads.get(member.holds().values().iterator().next().thread().orElseThrow());
  }

  private List<String> namesOf(Deadlock deadlock) {
    return deadlock.members().stream().map(member -> threadOf(member).name).toList();
  }

  private void fail(Property broken, String how) {
    world.fail(broken, Trace.ANY_NAME, how);
  }
}
