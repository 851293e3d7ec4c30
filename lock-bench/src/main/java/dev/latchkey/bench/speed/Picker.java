package dev.latchkey.bench.speed;

import dev.latchkey.bench.measure.CriticalSection;
import dev.latchkey.bench.stores.Connected;
import dev.latchkey.bench.stores.Mutex;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** Picks the lock of each of one thread's calls. */
interface Picker {
  /** A lock, and what watches that it has one holder. */
  record Target(Mutex mutex, CriticalSection section) {}

  Target next();

  /** What the threads of one round share. */
  final class Shared {
    /** One call in this many goes to another client's name. */
    private static final int VISIT_ODDS = 20;

    private final Workload workload;
    private final String name;
    private final List<Connected> clients;
    private final List<CriticalSection> sections;

    Shared(Workload workload, String name, List<Connected> clients) {
      this.workload = workload;
      this.name = name;
      this.clients = clients;
      int names = workload == Workload.AFFINE ? OwnNames.PER_CLIENT * clients.size() : 1;
      this.sections = Stream.generate(CriticalSection::new).limit(names).toList();
    }

    long overlaps() {
      return sections.stream().mapToLong(CriticalSection::overlaps).sum();
    }

    Picker forThread(int index) {
      int client = index % clients.size();
      Function<String, Mutex> mutexes = workload.mutexesOf(clients.get(client));
      AtomicLong calls = new AtomicLong();
      if (workload == Workload.SPREAD) {
        CriticalSection own = new CriticalSection();
        return () ->
            new Target(mutexes.apply(name + "-" + index + "-" + calls.getAndIncrement()), own);
      }
      if (workload == Workload.AFFINE) {
        return affine(client, mutexes);
      }
      if (workload.alternates()) {
        // One name in all rounds, since a client learns from each name's past.
        List<Target> turns =
            clients.stream()
                .map(
                    each ->
                        new Target(
                            workload.mutexesOf(each).apply(workload.toString()), sections.get(0)))
                .toList();
        return () -> turns.get((int) (calls.getAndIncrement() % turns.size()));
      }
      Target only = new Target(mutexes.apply(name), sections.get(0));
      return () -> only;
    }

    private Picker affine(int client, Function<String, Mutex> mutexes) {
      SplittableRandom random = new SplittableRandom();
      return () -> {
        int away = random.nextInt(VISIT_ODDS) == 0 ? 1 + random.nextInt(clients.size() - 1) : 0;
        int item =
            (client + away) % clients.size() * OwnNames.PER_CLIENT
                + random.nextInt(OwnNames.PER_CLIENT);
        return new Target(mutexes.apply(OwnNames.of(item)), sections.get(item));
      };
    }
  }
}
