package dev.latchkey.bench.speed;

import dev.latchkey.bench.stores.Connected;
import dev.latchkey.bench.stores.Contender;
import dev.latchkey.bench.stores.Mutex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * A contender during a run: its open clients, its rounds so far, and what stopped it, if anything.
 */
final class Entrant {
  private final Contender contender;
  private final Map<List<Integer>, List<Connected>> clientsByRoute = new HashMap<>();
  private final Map<Workload, List<Round.Result>> rounds = new EnumMap<>(Workload.class);
  private final List<String> faults = new ArrayList<>();

  Entrant(Contender contender) {
    this.contender = contender;
  }

  boolean runs(Workload workload) {
    return faults.isEmpty() && workload.admits(contender.role());
  }

  /** Runs a round. */
  void play(Workload workload, List<Integer> route, Duration length) throws InterruptedException {
    attempt(
        workload,
        () -> {
          List<Connected> clients = clients(route, workload.clients(contender.role()));
          Round.Result result =
              Round.run(workload, clients, workload.threadsPerClient(contender.role()), length);
          if (result.overlaps() > 0) {
            fault(workload, "let two threads in at once, %d times".formatted(result.overlaps()));
          }
          rounds.computeIfAbsent(workload, unused -> new ArrayList<>()).add(result);
        });
  }

  /** Has each client take each of its own names once, for as long as the time lasts. */
  void takeOwnNames(Workload workload, List<Integer> route, Duration limit)
      throws InterruptedException {
    attempt(
        workload,
        () ->
            OwnNames.takeEach(workload, clients(route, workload.clients(contender.role())), limit));
  }

  /** A failure or an overlap takes the contender out of the run. */
  private void attempt(Workload workload, Mutex.Step step) throws InterruptedException {
    try {
      step.run();
    } catch (InterruptedException e) {
      throw e;
    } catch (TimeoutException e) {
      fault(workload, "left a thread waiting long after the round");
    } catch (Exception e) {
      System.getLogger(Entrant.class.getName()).log(System.Logger.Level.ERROR, contender.id(), e);
      fault(workload, "failed with " + (e instanceof ExecutionException ? e.getCause() : e));
    }
  }

  boolean isLatchkey() {
    return contender.role() == Contender.Role.LATCHKEY;
  }

  void forgetRounds(Workload workload) {
    rounds.remove(workload);
  }

  void forgetRounds() {
    rounds.clear();
  }

  /** Returns its scores; none if it failed, since the speed of a broken lock means nothing. */
  Stream<Score> scores() {
    return rounds.entrySet().stream()
        .filter(unused -> faults.isEmpty())
        .map(each -> Score.of(contender, each.getKey(), each.getValue()));
  }

  List<String> faults() {
    return faults;
  }

  void disconnect() throws Exception {
    for (List<Connected> clients : clientsByRoute.values()) {
      for (Connected client : clients) {
        client.disconnect().run();
      }
    }
  }

  private List<Connected> clients(List<Integer> route, int count) throws Exception {
    List<Connected> clients = clientsByRoute.computeIfAbsent(route, unused -> new ArrayList<>());
    while (clients.size() < count) {
      clients.add(contender.connector().connect(route));
    }
    return clients.subList(0, count);
  }

  private void fault(Workload workload, String what) {
    faults.add("%s, in %s, %s".formatted(contender.title(), workload, what));
  }
}
