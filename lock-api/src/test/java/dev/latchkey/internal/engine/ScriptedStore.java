package dev.latchkey.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.Guarantee;
import dev.latchkey.LockMode;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;

/** A store that answers nothing by itself, so that a test decides each answer and its order. */
final class ScriptedStore implements LockStore {
  /** One call that the engine has made. */
  record Call(String method, Request request, Object argument, CompletableFuture<Object> answer) {}

  final Queue<Call> calls = new ConcurrentLinkedQueue<>();
  volatile boolean closed;
  volatile Error throwsOnce;
  volatile boolean answersInspect = true;
  volatile long highestToken;
  volatile long floor;
  volatile UnaryOperator<String> shards = name -> "";

  @SuppressWarnings("unchecked")
  private <T> CompletionStage<T> record(String method, Request request, Object argument) {
    Error error = throwsOnce;
    if (error != null) {
      throwsOnce = null;
      throw error;
    }
    var call = new Call(method, request, argument, new CompletableFuture<>());
    calls.add(call);
    return (CompletionStage<T>) call.answer;
  }

  @Override
  public Ticket ticket(Request request) {
    return new Ticket() {
      @Override
      public CompletionStage<Outcome> acquire() {
        return record("acquire", request, null);
      }

      @Override
      public CompletionStage<Renewal> renew() {
        return record("renew", request, null);
      }

      @Override
      public CompletionStage<Void> amend(LockMode mode, String description) {
        return record("amend " + mode, request, description);
      }

      @Override
      public CompletionStage<Boolean> raiseTokenFloor(long floor) {
        return record("raise", request, floor);
      }

      @Override
      public CompletionStage<Release> release() {
        return record("release", request, null);
      }
    };
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return record("claim", null, id);
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return answersInspect
        ? completedFuture(Snapshot.of(List.of(), List.of(), 0))
        : record("inspect", null, name);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, String cursor) {
    return record("list", null, cursor);
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return record("revoke", null, holderId);
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return completedFuture(highestToken);
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    this.floor = Math.max(this.floor, floor);
    return completedFuture(null);
  }

  @Override
  public String shardOf(String name) {
    return shards.apply(name);
  }

  @Override
  public Set<Guarantee> guarantees() {
    return Set.of();
  }

  @Override
  public void close() {
    closed = true;
  }
}
