package dev.latchkey.tck.history;

import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.spi.Failures;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.StoreFixture;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Has three processes run a random workload on a store while faults strike them, their network and
 * the store, and checks what they recorded: valid holds never overlapped, tokens rose, a fenced
 * counter lost no update, and work went on after every fault.
 *
 * <p>The seed fixes each thread's operations and the series of faults, but not their timing.
 */
public final class HistoryRun {
  private static final List<String> SEATS = List.of("A", "B", "C");

  /** Only a stuck lock should exceed this, however busy the machine. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final int EXTRA_THREADS = 3;

  private final StoreFixture fixture;
  private long operations;
  private Worker.Program firstSeat = Worker.Program.USUAL;
  private long seed = new SecureRandom().nextLong();
  private Duration duration = Duration.ofSeconds(6);
  private Predicate<String> wanted = kind -> true;

  private HistoryRun(StoreFixture fixture) {
    this.fixture = fixture;
  }

  /**
   * Returns a run with every fault that the fixture can cause. The caller closes the fixture.
   *
   * @throws IllegalArgumentException if the fixture lacks {@link Capability#CHILD_JVM}
   */
  public static HistoryRun on(StoreFixture fixture) {
    Optional<String> obstacle = fixture.whyNot(Capability.CHILD_JVM);
    if (obstacle.isPresent()) {
      throw new IllegalArgumentException(
          "A history needs several processes, but " + obstacle.get());
    }
    return new HistoryRun(fixture);
  }

  /** Sets the seed, in place of a random one. */
  public HistoryRun seed(long seed) {
    this.seed = seed;
    return this;
  }

  /**
   * Sets for how long new faults begin, once all the workers are up: 6 s by default.
   *
   * @throws IllegalArgumentException unless it is positive and at most a day
   */
  public HistoryRun duration(Duration duration) {
    if (duration.isNegative() || duration.isZero() || duration.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException(
          "A history is kept in memory, and lasts more than zero and at most a day, not "
              + duration);
    }
    this.duration = duration;
    return this;
  }

  /**
   * Has the run go on, with its faults, until this many operations have ended. Each process then
   * has more threads, which take no rest and use more names. Zero, the default, does neither.
   */
  public HistoryRun operations(long least) {
    operations = Math.max(0, least);
    return this;
  }

  HistoryRun withFirstSeat(Worker.Program program) {
    firstSeat = program;
    return this;
  }

  HistoryRun onlyFault(String kind) {
    wanted = kind::equals;
    return this;
  }

  /**
   * Runs the workload in a new namespace, and checks its history.
   *
   * @throws LockUnavailableException if the store cannot be reached at all
   */
  public HistoryResult run() throws InterruptedException {
    var random = new SplittableRandom(seed);
    var setup =
        new Worker.Setup(
            fixture, "history-" + UUID.randomUUID(), operations == 0 ? 0 : EXTRA_THREADS);
    var ledger = new Ledger();
    List<Worker> workers = new ArrayList<>();
    long start = System.nanoTime();
    Duration validity = fixture.lease().plus(fixture.slack());
    Nemesis nemesis;
    List<String> stall;
    try (LockClient operator =
        Locks.builder()
            .url(fixture.url())
            .namespace(setup.namespace())
            .lease(fixture.lease())
            .storeTimeout(PATIENCE.dividedBy(4))
            .build()) {
      SEATS.forEach(
          seat ->
              workers.add(
                  new Worker(
                      seat,
                      seat.equals(SEATS.get(0)) ? firstSeat : Worker.Program.USUAL,
                      setup,
                      ledger,
                      random.split())));
      workers.forEach(Worker::start);
      List<Fault> faults =
          Faults.of(fixture, operator).stream().filter(each -> wanted.test(each.kind())).toList();
      nemesis = new Nemesis(workers, faults, ledger, fixture.lease(), random);
      List<String> stuck =
          torment(nemesis, ledger, () -> ledger.history(start, validity, nemesis.incidents()));
      stall = describeStall(stuck, workers, ledger, operator);
    } finally {
      workers.forEach(Worker::close);
    }
    History history = ledger.history(start, validity, nemesis.incidents());
    return new HistoryResult(seed, history, ledger, violations(history, ledger, stall));
  }

  /** Returns the workers and names that stopped making progress, if any did. */
  private List<String> torment(Nemesis nemesis, Ledger ledger, Supplier<History> soFar)
      throws InterruptedException {
    Duration patience = PATIENCE.plus(fixture.lease().multipliedBy(2));
    List<String> stuck = nemesis.awaitRecovery(patience);
    long start = System.nanoTime();
    while (stuck.isEmpty()
        && ledger.errors().isEmpty()
        && (System.nanoTime() - start < duration.toNanos()
            || ledger.endings().values().stream().mapToLong(Long::longValue).sum() < operations)) {
      nemesis.strike();
      stuck = nemesis.awaitRecovery(patience);
      // Checking at doubling intervals ends a failed run early, and costs a long one little.
      if (Integer.bitCount(nemesis.incidents().size()) == 1
          && !Checker.check(soFar.get()).isEmpty()) {
        break;
      }
    }
    return stuck;
  }

  /** Says what each stuck worker has been doing, and who is in the way on each stuck name. */
  private static List<String> describeStall(
      List<String> stuck, List<Worker> workers, Ledger ledger, LockClient operator) {
    if (stuck.isEmpty() || !ledger.errors().isEmpty()) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    lines.add("no valid hold for these workers and names: " + String.join(", ", stuck));
    for (Worker worker : workers) {
      if (stuck.contains(worker.id())) {
        lines.add(worker.id() + " has since ended " + ledger.endingsSinceGrant(worker.id()));
        worker.lastComplaint().ifPresent(lines::add);
      }
    }
    try {
      Workload.NAMES.stream()
          .filter(stuck::contains)
          .forEach(name -> lines.add(operator.admin().inspect(name).toString()));
    } catch (LockUnavailableException e) {
      lines.add(Failures.describe(e));
    }
    return lines;
  }

  private static List<Violation> violations(History history, Ledger ledger, List<String> stall) {
    List<Violation> violations = new ArrayList<>(Checker.check(history));
    List<String> evidence = new ArrayList<>(ledger.errors().stream().limit(3).toList());
    Violation.Kind kind =
        evidence.isEmpty() ? Violation.Kind.NO_PROGRESS : Violation.Kind.UNEXPECTED_ERROR;
    evidence.addAll(stall);
    if (!evidence.isEmpty()) {
      evidence.addAll(history.faultsBefore(Long.MAX_VALUE, 2));
      violations.add(new Violation(kind, evidence));
    }
    return violations;
  }
}
