package dev.latchkey.internal.record;

import dev.latchkey.LockMode;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The kit on a {@link FakeStore}, with a link whose calls a test can catch. It has no engine. */
final class FakeClient implements StoreContext, RecordStore {
  static final String NAMESPACE = "shop";
  static final Duration LEASE = Duration.ofSeconds(3);

  /** A call on its way. It can take effect, and be answered, at any time and more than once. */
  record Call<T>(String what, Supplier<T> effect, CompletableFuture<T> reply) {
    void deliver() {
      reply.complete(effect.get());
    }
  }

  private record Want(
      String id, String name, LockMode mode, boolean mayQueue, String description, Runnable hint)
      implements Request {
    @Override
    public void wake() {
      hint.run();
    }
  }

  /** The calls for locks, claims and counters, such as "create lock" or "read counter". */
  final List<String> calls = new ArrayList<>();

  /** The ids of the requests that were woken. */
  final List<String> woken = new ArrayList<>();

  /** The keys for which the kit has said that a request waits. */
  final List<String> awaited = new ArrayList<>();

  final LockStore locks;
  Duration oneWay = Duration.ofMillis(1);
  Duration storeTimeout = Duration.ofSeconds(60);
  Consumer<String> watcher;

  /** Sees each call, and returns true to keep it from going to the store in the usual way. */
  Predicate<Call<?>> catcher = call -> false;

  private final FakeStore store;
  private final String id;
  private int requests;

  FakeClient(FakeStore store, String id) {
    this.store = store;
    this.id = id;
    this.locks = RecordLocks.of(this, this);
  }

  Ticket ticket(String name, LockMode mode, boolean mayQueue) {
    String requestId = id + "-" + ++requests;
    return locks.ticket(
        new Want(requestId, name, mode, mayQueue, "host=a", () -> woken.add(requestId)));
  }

  Ticket ticket(String name) {
    return ticket(name, LockMode.EXCLUSIVE, true);
  }

  Outcome.Kind tryOnce(String name) {
    return store.await(ticket(name, LockMode.EXCLUSIVE, false).acquire()).kind();
  }

  /** Takes a free lock, releases it, and returns its token. */
  long pass(String name) {
    Ticket ticket = ticket(name);
    long token = store.await(ticket.acquire()).token();
    store.await(ticket.release());
    return token;
  }

  /** Runs until the client makes such a call, and keeps that call from the store. */
  Call<?> catchNext(String what, Runnable start) {
    var caught = new CompletableFuture<Call<?>>();
    catcher = call -> call.what().equals(what) && caught.complete(call);
    start.run();
    return store.await(caught);
  }

  /** From now on, nothing reaches the store. */
  void die() {
    catcher = call -> true;
  }

  @Override
  public CompletionStage<Optional<StoredRecord>> read(String key) {
    return send("read", key, () -> store.read(key));
  }

  @Override
  public CompletionStage<Optional<String>> write(String key, String expected, String text) {
    return send(expected == null ? "create" : "write", key, () -> store.swap(key, expected, text));
  }

  @Override
  public CompletionStage<Boolean> delete(String key, String expected) {
    return send("delete", key, () -> store.swap(key, expected, null).isPresent());
  }

  @Override
  public CompletionStage<RecordPage> list(String prefix, String cursor) {
    return send("list", () -> store.list(prefix, cursor));
  }

  @Override
  public CompletionStage<Instant> time() {
    return send("time", store::time);
  }

  @Override
  public RecordTraits traits() {
    return store.traits;
  }

  @Override
  public void watch(String prefix, Consumer<String> changed) {
    watcher = changed;
  }

  @Override
  public void awaiting(String key) {
    awaited.add(key);
  }

  @Override
  public void close() {}

  @Override
  public String namespace() {
    return NAMESPACE;
  }

  @Override
  public Duration lease() {
    return LEASE;
  }

  @Override
  public Duration storeTimeout() {
    return storeTimeout;
  }

  @Override
  public Duration connectTimeout() {
    return storeTimeout;
  }

  @Override
  public String clientId() {
    return id;
  }

  @Override
  public long nanoTime() {
    return store.now();
  }

  @Override
  public Scheduled schedule(Duration delay, Runnable task) {
    var due = new CompletableFuture<Boolean>();
    store.after(
        delay,
        () -> {
          if (due.complete(true)) {
            task.run();
          }
        });
    return () -> due.complete(false);
  }

  @Override
  public <T> CompletionStage<T> bounded(CompletionStage<T> call) {
    var answer = new CompletableFuture<T>();
    store.after(storeTimeout, () -> answer.completeExceptionally(new TimeoutException()));
    call.thenAccept(result -> store.after(oneWay, () -> answer.complete(result)))
        .exceptionally(
            failure -> {
              store.after(oneWay, () -> answer.completeExceptionally(failure));
              return null;
            });
    return answer;
  }

  private <T> CompletionStage<T> send(String verb, String key, Supplier<T> effect) {
    String kind = key.contains("-nl-") ? " lock" : key.contains("-nc-") ? " claim" : " counter";
    calls.add(verb + kind);
    return send(verb + kind, effect);
  }

  private <T> CompletionStage<T> send(String what, Supplier<T> effect) {
    var call = new Call<>(what, effect, new CompletableFuture<>());
    if (!catcher.test(call)) {
      store.after(oneWay, call::deliver);
    }
    return call.reply();
  }
}
