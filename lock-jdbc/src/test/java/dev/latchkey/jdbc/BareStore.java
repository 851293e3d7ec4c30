package dev.latchkey.jdbc;

import dev.latchkey.LockMode;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** A store with no engine above it, so that a test decides every call. */
final class BareStore implements StoreContext, AutoCloseable {
  private final String namespace;
  private final Duration lease;
  private final Duration storeTimeout;
  private final String clientId = UUID.randomUUID().toString().replace("-", "").substring(0, 20);
  private final long originNanos = System.nanoTime();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final AtomicInteger requests = new AtomicInteger();
  final LockStore store;

  record Asking(
      String id,
      String name,
      LockMode mode,
      boolean mayQueue,
      String description,
      AtomicInteger wakes)
      implements Request {
    @Override
    public void wake() {
      wakes.incrementAndGet();
    }
  }

  BareStore(Database database, String namespace) {
    this(database, namespace, Duration.ofMinutes(5));
  }

  BareStore(Database database, String namespace, Duration lease) {
    this.namespace = namespace;
    this.lease = lease;
    this.storeTimeout = Duration.ofSeconds(30);
    this.store = new JdbcLockProvider().open(StoreUrl.parse(database.url()), this);
  }

  BareStore(DataSource dataSource, String namespace, Duration storeTimeout) {
    this.namespace = namespace;
    this.lease = Duration.ofHours(1);
    this.storeTimeout = storeTimeout;
    this.store = JdbcSettings.of(dataSource).withoutListening().open(this);
  }

  static <T> T join(CompletionStage<T> stage) {
    return stage.toCompletableFuture().join();
  }

  Asking request(String name, LockMode mode) {
    return new Asking(
        clientId + "-" + requests.incrementAndGet(),
        name,
        mode,
        true,
        "a test",
        new AtomicInteger());
  }

  Ticket ticket(String name, LockMode mode) {
    return store.ticket(request(name, mode));
  }

  @Override
  public String namespace() {
    return namespace;
  }

  @Override
  public Duration lease() {
    return lease;
  }

  @Override
  public Duration storeTimeout() {
    return storeTimeout;
  }

  @Override
  public Duration connectTimeout() {
    return Duration.ofSeconds(60);
  }

  @Override
  public String clientId() {
    return clientId;
  }

  @Override
  public long nanoTime() {
    return System.nanoTime() - originNanos;
  }

  @Override
  public Scheduled schedule(Duration delay, Runnable task) {
    Future<?> scheduled = timer.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    return () -> scheduled.cancel(false);
  }

  @Override
  public <T> CompletionStage<T> bounded(CompletionStage<T> call) {
    return call.toCompletableFuture()
        .copy()
        .orTimeout(storeTimeout().toSeconds(), TimeUnit.SECONDS);
  }

  @Override
  public void close() {
    store.close();
    timer.shutdownNow();
  }
}
