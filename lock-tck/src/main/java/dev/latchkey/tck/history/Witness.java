package dev.latchkey.tck.history;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Printable;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A worker's end of its conversation with the {@link Ledger}, one line per message. Each line is
 * sent at once, so that a killed worker leaves its whole story behind.
 */
final class Witness {
  private static final long SAMPLE_MILLIS = 10;

  private final Consumer<String> out;
  private final Map<String, CompletableFuture<String>> questions = new ConcurrentHashMap<>();

  Witness(Consumer<String> out) {
    this.out = out;
  }

  /**
   * Reads the counter of each name held, dwells, and, as a writer, stores the value plus one. It
   * writes even if the hold has been lost, as a paused process would: only the fence stands in the
   * way.
   */
  void use(String operation, LockHandle held, LockMode mode, long dwellMillis)
      throws InterruptedException {
    long from = System.nanoTime();
    Runnable sample =
        () -> {
          long now = System.nanoTime();
          if (held.isHeld()) {
            for (String name : held.names()) {
              say(Ledger.Verb.VALID, operation, name, mode, held.fencingToken(name), from, now);
            }
          }
        };
    for (String name : held.names()) {
      long token = held.fencingToken(name);
      String value = ask(sample, Ledger.Verb.READ, operation, name, mode, token);
      Thread.sleep(dwellMillis);
      if (mode == LockMode.EXCLUSIVE && !value.equals(Ledger.REFUSED)) {
        say(Ledger.Verb.WRITE, operation, name, token, Long.parseLong(value) + 1);
      }
    }
    sample.run();
  }

  void ended(String operation, Ending ending) {
    say(Ledger.Verb.END, operation, ending);
  }

  void failed(String operation, Throwable error) {
    say(Ledger.Verb.ERROR, operation, Printable.escape(error.toString()));
  }

  /** Takes a line from the ledger: an operation and the answer to its question. */
  void hear(String line) {
    String[] words = line.split(" ", 2);
    requireNonNull(questions.remove(words[0])).complete(words[1]);
  }

  /** Samples the hold for as long as the ledger makes it wait, which may be a whole fault. */
  private String ask(Runnable sample, Ledger.Verb verb, String operation, Object... details)
      throws InterruptedException {
    CompletableFuture<String> answer = new CompletableFuture<>();
    CountDownLatch answered = new CountDownLatch(1);
    answer.thenRun(answered::countDown);
    questions.put(operation, answer);
    sample.run();
    say(verb, operation, details);
    while (!answered.await(SAMPLE_MILLIS, TimeUnit.MILLISECONDS)) {
      sample.run();
    }
    return Blocking.join(answer);
  }

  private void say(Ledger.Verb verb, String operation, Object... details) {
    StringJoiner line =
        new StringJoiner(" ", "", Ledger.END_OF_LINE).add(verb.name()).add(operation);
    for (Object detail : details) {
      line.add(detail.toString());
    }
    out.accept(line.toString());
  }
}
