package dev.latchkey.tck.internal.run;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.tck.Capability;
import dev.latchkey.tck.fault.ChildJvm;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A client with the short lease in a child JVM, in a far time zone, with the common pool of a
 * machine with many cores and, if it can be, with a wrong clock.
 */
public final class RemoteClient implements AutoCloseable {
  private final Map<String, CompletableFuture<String>> unanswered = new ConcurrentHashMap<>();
  private final AtomicInteger lastId = new AtomicInteger();
  private final ChildJvm jvm;

  public RemoteClient(RunSettings setup) {
    boolean east = TimeZone.getDefault().getRawOffset() > 0;
    String zone = east ? "Pacific/Pago_Pago" : "Pacific/Kiritimati";
    Map<String, String> clock =
        WrongClock.environment()
            .filter(unused -> setup.fixture().whyNot(Capability.WRONG_CLOCK).isEmpty())
            .orElse(Map.of());
    List<String> options =
        List.of(
            "-Duser.timezone=" + zone,
            "-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + PoolTasks.PARALLELISM);
    jvm = ChildJvm.start(RemoteMain.class, options, clock, this::onLine);
    jvm.send(setup.fixture().url());
    jvm.send(setup.namespaces().get(0));
    jvm.send(setup.fixture().lease().toString());
    jvm.send(setup.patience().toString());
  }

  ChildJvm jvm() {
    return jvm;
  }

  /** Waits for a cold JVM to connect. If it never does, the checks' own orders say why. */
  public void awaitStart(Duration limit) {
    ask(RemoteMain.Order.TELL_TIME, "now")
        .orTimeout(limit.toMillis(), MILLISECONDS)
        .exceptionally(failure -> "")
        .join();
  }

  /** Gives an order, and returns the answer to come. A frozen child answers as it wakes. */
  public CompletableFuture<String> ask(RemoteMain.Order order, String name) {
    String id = String.valueOf(lastId.incrementAndGet());
    var answer = new CompletableFuture<String>();
    unanswered.put(id, answer);
    jvm.whenEnded().thenRun(() -> answer.completeExceptionally(failure(jvm.errorTail())));
    jvm.send(id + " " + order + " " + name);
    return answer;
  }

  @Override
  public void close() {
    jvm.close();
    WrongClock.cleanUpAfter(jvm.pid());
  }

  private void onLine(String line) {
    // A driver may log to the standard output too.
    String[] words = line.split(" ", 3);
    CompletableFuture<String> answer = words.length == 3 ? unanswered.get(words[1]) : null;
    if (answer != null && words[0].equals(RemoteMain.ANSWER)) {
      answer.complete(words[2]);
    } else if (answer != null && words[0].equals(RemoteMain.FAILURE)) {
      answer.completeExceptionally(failure(words[2]));
    }
  }

  private static IllegalStateException failure(String message) {
    return new IllegalStateException("The child JVM failed: " + message);
  }
}
