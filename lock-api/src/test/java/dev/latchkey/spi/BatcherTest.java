package dev.latchkey.spi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.DeadlockPolicy;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.Settings;
import dev.latchkey.internal.time.AdjustableTime;
import dev.latchkey.internal.time.Loop;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BatcherTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private final AdjustableTime time = new AdjustableTime(() -> 0);

  @AutoClose("stop")
  private final Loop loop = Loop.start(time);

  private final StoreContext context =
      new Context(
          new Settings(
              "",
              TIMEOUT,
              TIMEOUT,
              TIMEOUT,
              1,
              "",
              List.of(),
              null,
              DeadlockPolicy.REPORT,
              Duration.ZERO),
          loop);
  private final List<List<Batcher.Call<String, String>>> batches = new CopyOnWriteArrayList<>();
  private final List<CompletableFuture<Void>> replies = new CopyOnWriteArrayList<>();

  private CompletionStage<Void> send(List<Batcher.Call<String, String>> batch) {
    var reply = new CompletableFuture<Void>();
    batches.add(batch);
    replies.add(reply);
    return reply;
  }

  private List<String> sent() {
    time.settle();
    return batches.stream()
        .map(batch -> batch.stream().map(Batcher.Call::input).collect(Collectors.joining()))
        .toList();
  }

  @Test
  void aLoneCallLeavesAtOnceAndLaterOnesTogether() {
    var batcher = Batcher.<String, String>create(context, 3, 1, this::send);
    List.of("a", "b", "c", "d", "e").forEach(batcher::submit);
    assertThat(sent()).containsExactly("a");
    replies.get(0).complete(null);
    assertThat(sent()).containsExactly("a", "bcd");
  }

  @Test
  void oneCallsFailureIsNotItsNeighbours() {
    var batcher = Batcher.<String, String>create(context, 9, 1, this::send);
    batcher.submit("a");
    var bad = batcher.submit("b");
    var good = batcher.submit("c");
    replies.get(0).complete(null);
    assertThat(sent()).containsExactly("a", "bc");
    batches.get(1).get(0).fail(new IOException("b alone"));
    batches.get(1).get(1).complete("fine");
    assertThat(bad).isCompletedExceptionally();
    assertThat(good).isCompletedWithValue("fine");
  }

  @Test
  void anErrorFromTheSenderFailsOnlyItsOwnBatch() {
    var batcher =
        Batcher.<String, String>create(
            context,
            9,
            1,
            batch -> {
              if (batch.get(0).input().equals("a")) {
                throw new AssertionError("in the driver");
              }
              return send(batch);
            });
    var failed = batcher.submit("a");
    batcher.submit("b");
    assertThat(sent()).containsExactly("b");
    assertThat(failed).isCompletedExceptionally();
  }

  @Test
  void aSilentBatchGivesUpItsLane() {
    var batcher = Batcher.<String, String>create(context, 9, 1, this::send);
    var silent = batcher.submit("a");
    time.advance(TIMEOUT.minusSeconds(1));
    batcher.submit("b");
    time.advance(Duration.ofSeconds(1));
    assertThat(silent).isCompletedExceptionally();
    assertThat(sent()).containsExactly("a", "b");
  }
}
