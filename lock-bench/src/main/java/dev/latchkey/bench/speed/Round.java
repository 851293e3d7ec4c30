package dev.latchkey.bench.speed;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.bench.measure.CriticalSection;
import dev.latchkey.bench.measure.Pause;
import dev.latchkey.bench.stores.Connected;
import dev.latchkey.bench.stores.Mutex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * One contender's turn at one workload. Counting starts after a lead-in, since the rush of all
 * threads at once would weigh most on the slowest lock.
 */
final class Round {
  /**
   * What a round measured.
   *
   * @param perSecond acquisitions within the round's length
   * @param leastShare the least-served thread's part of those, over an even share
   * @param waits how long each {@code lock()} took, in nanoseconds, also if it outlasted the round
   */
  record Result(
      double perSecond, double leastShare, Histogram waits, Profile profile, long overlaps) {}

  private record Window(long startNanos, long endNanos) {}

  /** How long after the round's end a thread may wait before its lock counts as stuck. */
  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(30);

  private static final AtomicInteger SERIALS = new AtomicInteger();

  private final String name = "round" + SERIALS.incrementAndGet();
  private final Workload workload;

  private final CompletableFuture<Window> window = new CompletableFuture<>();

  private Round(Workload workload) {
    this.workload = workload;
  }

  static Result run(
      Workload workload, List<Connected> clients, int threadsPerClient, Duration length)
      throws ExecutionException, InterruptedException, TimeoutException {
    return new Round(workload).run(clients, threadsPerClient, length);
  }

  static Histogram newHistogram() {
    return new Histogram(Duration.ofHours(1).toNanos(), 2);
  }

  private Result run(List<Connected> clients, int threadsPerClient, Duration length)
      throws ExecutionException, InterruptedException, TimeoutException {
    int count = workload.alternates() ? 1 : clients.size() * threadsPerClient;
    var pickers = new Picker.Shared(workload, name, clients);
    var ready = new CountDownLatch(count);
    List<Histogram> waits = Stream.generate(Round::newHistogram).limit(count).toList();
    List<Future<Long>> workers = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      for (int i = 0; i < count; i++) {
        int index = i;
        workers.add(threads.submit(() -> work(pickers.forThread(index), ready, waits.get(index))));
      }
      ready.await();
      long start = System.nanoTime() + length.toNanos() / 4;
      long end = start + length.toNanos();
      window.complete(new Window(start, end));
      Pause.until(start);
      Profile.Reading before = Profile.Reading.now();
      Pause.until(end);
      Profile.Reading after = Profile.Reading.now();
      var served = new LongSummaryStatistics();
      for (Future<Long> worker : workers) {
        served.accept(worker.get(end + DRAIN_LIMIT.toNanos() - System.nanoTime(), NANOSECONDS));
      }

      Histogram allWaits = newHistogram();
      waits.forEach(allWaits::add);
      return new Result(
          served.getSum() * 1e9 / length.toNanos(),
          served.getSum() == 0 ? 0 : served.getMin() / served.getAverage(),
          allWaits,
          Profile.between(before, after, served.getSum()),
          pickers.overlaps());
    } catch (TimeoutException stuck) {
      // A thread that failed with the lock in hand is the cause, and the more useful news.
      for (Future<Long> worker : workers) {
        if (worker.isDone()) {
          worker.get();
        }
      }
      throw stuck;
    } finally {
      threads.shutdownNow();
    }
  }

  /** Returns how often this thread got the lock within the window. */
  private long work(Picker picker, CountDownLatch ready, Histogram waits) throws Exception {
    ready.countDown();
    long startNanos = window.get().startNanos();
    long endNanos = window.get().endNanos();
    long served = 0;
    long asked = System.nanoTime();
    do {
      Picker.Target target = picker.next();
      Mutex mutex = target.mutex();
      CriticalSection guarded = target.section();
      mutex.lock();
      guarded.enter();
      long granted = System.nanoTime();
      if (granted - startNanos >= 0) {
        waits.recordValue(granted - asked);
        served += granted - endNanos < 0 ? 1 : 0;
      }
      if (workload == Workload.HOT_WORK) {
        Pause.until(granted + Workload.ONE_MILLISECOND.toNanos());
      }
      guarded.leave();
      mutex.unlock();
      asked = System.nanoTime();
    } while (asked - endNanos < 0);
    return served;
  }
}
