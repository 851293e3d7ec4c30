package dev.latchkey.tck.history;

import dev.latchkey.LockMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Records what the workers' {@link Witness}es say, and keeps the fenced counters that they use.
 *
 * <p>Holds last milliseconds, so a fault would rarely meet one by chance. The ledger can therefore
 * {@linkplain #detain detain} a worker between the acquire and the write, by holding back the
 * answer to its read.
 */
final class Ledger {
  static final String REFUSED = "refused";
  static final String END_OF_LINE = " .";

  /** The first word of a line. The second is the operation, which starts with its worker's id. */
  enum Verb {
    VALID,
    READ,
    WRITE,
    END,
    ERROR
  }

  private final Map<List<String>, Hold> holds = new HashMap<>();
  private final FencedCounters counters = new FencedCounters();
  private final Map<Ending, Long> endings = new TreeMap<>();
  private final List<String> errors = new ArrayList<>();
  private final Map<String, Long> latestGrants = new HashMap<>();
  private final Map<String, Map<Ending, Long>> endingsSinceGrant = new HashMap<>();
  private @Nullable String wanted;
  private @Nullable Detained detained;

  private record Detained(String name, Runnable answer) {}

  /** Takes one line from a worker. Logs, and a line that a kill cut short, are ignored. */
  synchronized void accept(String worker, String line, Consumer<String> reply) {
    String[] words = line.split(" ", -1);
    Arrays.stream(Verb.values())
        .filter(verb -> line.endsWith(END_OF_LINE) && words.length > 3)
        .filter(verb -> words[1].startsWith(worker + "."))
        .filter(verb -> verb.name().equals(words[0]))
        .forEach(verb -> record(worker, verb, words, reply));
    notifyAll();
  }

  private void record(String worker, Verb verb, String[] words, Consumer<String> reply) {
    String operation = words[1];
    String name = words[2];
    switch (verb) {
      case VALID -> {
        long from = Long.parseLong(words[5]);
        LockMode mode = LockMode.valueOf(words[3]);
        long token = Long.parseLong(words[4]);
        Hold hold = new Hold(operation, name, mode, token, from, Long.parseLong(words[6]));
        if (holds.put(List.of(operation, name), hold) == null) {
          endingsSinceGrant.remove(worker);
        }
        latestGrants.merge(worker, from, Math::max);
        latestGrants.merge(name, from, Math::max);
      }
      case READ -> {
        OptionalLong value =
            counters.read(name, LockMode.valueOf(words[3]), Long.parseLong(words[4]));
        Runnable answer =
            () -> reply.accept(operation + " " + (value.isEmpty() ? REFUSED : value.getAsLong()));
        if (worker.equals(wanted) && detained == null) {
          detained = new Detained(name, answer);
        } else {
          answer.run();
        }
      }
      case WRITE -> {
        long token = Long.parseLong(words[3]);
        counters.write(
            new Update(operation, name, token, Long.parseLong(words[4]), System.nanoTime()));
      }
      case END -> {
        Ending ending = Ending.valueOf(words[2]);
        endings.merge(ending, 1L, Long::sum);
        endingsSinceGrant
            .computeIfAbsent(worker, first -> new TreeMap<>())
            .merge(ending, 1L, Long::sum);
      }
      case ERROR -> errors.add(String.join(" ", List.of(words).subList(1, words.length - 1)));
    }
  }

  /** Ends the run with an error that no witness could report. */
  synchronized void fail(String error) {
    errors.add(error);
    notifyAll();
  }

  /** Stops a worker's next hold until {@link #dismiss}. Returns its name, if one came in time. */
  synchronized Optional<String> detain(String worker, Duration patience)
      throws InterruptedException {
    wanted = worker;
    waitUntil(() -> detained != null, patience);
    wanted = null;
    return Optional.ofNullable(detained).map(Detained::name);
  }

  synchronized void dismiss() {
    if (detained != null) {
      detained.answer().run();
      detained = null;
    }
  }

  /**
   * Waits until each of some workers and names has had a valid hold that began after an instant.
   *
   * @return those that have not
   */
  synchronized List<String> awaitGrants(List<String> workersAndNames, long since, Duration patience)
      throws InterruptedException {
    Predicate<String> idle = key -> latestGrants.getOrDefault(key, since) <= since;
    waitUntil(() -> workersAndNames.stream().noneMatch(idle), patience);
    return workersAndNames.stream().filter(idle).toList();
  }

  synchronized History history(long start, Duration longestValidity, List<Incident> incidents) {
    return new History(
        start, longestValidity, List.copyOf(holds.values()), counters.accepted(), incidents);
  }

  synchronized Map<Ending, Long> endings() {
    return new TreeMap<>(endings);
  }

  /** Returns how a worker's operations have ended since its latest valid hold began. */
  synchronized Map<Ending, Long> endingsSinceGrant(String worker) {
    return new TreeMap<>(endingsSinceGrant.getOrDefault(worker, Map.of()));
  }

  synchronized long refusals() {
    return counters.refusals();
  }

  synchronized List<String> errors() {
    return List.copyOf(errors);
  }

  private synchronized void waitUntil(BooleanSupplier condition, Duration patience)
      throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!condition.getAsBoolean() && errors.isEmpty() && System.nanoTime() < deadline) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }
}
