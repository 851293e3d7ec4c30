package dev.latchkey.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A client's settings, loop and ids, and what a store sees of them. Thread-safe. */
public final class Context implements StoreContext {
  /** Leaves time for a cold JVM to load a driver. */
  private static final Duration MIN_CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private final Settings settings;
  private final Loop loop;
  private final String clientId;
  private final Duration connectTimeout;
  private final boolean adminOnly;
  private final Random random;
  private final AtomicLong sequence = new AtomicLong();

  /** Creates the context of a new client. */
  public Context(Settings settings, Loop loop) {
    this(settings, loop, randomId());
  }

  /** Creates a context whose random choices all follow from the client's id. */
  public Context(Settings settings, Loop loop, String clientId) {
    this(settings, loop, clientId, usualConnectTimeout(settings), false);
  }

  private Context(
      Settings settings, Loop loop, String clientId, Duration connectTimeout, boolean adminOnly) {
    this.adminOnly = adminOnly;
    this.settings = settings;
    this.connectTimeout = connectTimeout;
    this.loop = loop;
    this.clientId = clientId;
    this.random = new Random(clientId.hashCode());
  }

  /** Returns the context for a second store of the same client. It makes no ids. */
  public Context with(Settings other) {
    return new Context(other, loop, clientId, usualConnectTimeout(other), adminOnly);
  }

  /** Returns a context in which opening a store may take one store timeout. It makes no ids. */
  public Context withShortConnectTimeout() {
    return new Context(settings, loop, clientId, storeTimeout(), adminOnly);
  }

  /** Returns a context to use in place of this one, of a client that may only administer. */
  public Context withAdminOnly(boolean only) {
    return new Context(settings, loop, clientId, connectTimeout, only);
  }

  /** Returns the loop on which the store is called. */
  public Loop loop() {
    return loop;
  }

  /** Returns the client's settings. */
  public Settings settings() {
    return settings;
  }

  /** Returns the source of the client's random choices. */
  public Random random() {
    return random;
  }

  /** Numbers events, whose order a clock is too coarse to tell. */
  public long nextSequence() {
    return sequence.incrementAndGet();
  }

  /** Returns an id that no other request or claim has. */
  public String nextId() {
    return clientId + "-" + Long.toString(nextSequence(), Character.MAX_RADIX);
  }

  @Override
  public String namespace() {
    return settings.namespace();
  }

  @Override
  public Duration lease() {
    return settings.lease();
  }

  @Override
  public Duration storeTimeout() {
    return settings.storeTimeout();
  }

  @Override
  public Duration connectTimeout() {
    return connectTimeout;
  }

  @Override
  public boolean isAdminOnly() {
    return adminOnly;
  }

  @Override
  public String clientId() {
    return clientId;
  }

  @Override
  public long nanoTime() {
    return loop.now();
  }

  @Override
  public Scheduled schedule(Duration delay, Runnable task) {
    return loop.after(Nanos.of(delay), task);
  }

  @Override
  public <T> CompletableFuture<T> bounded(CompletionStage<T> call) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    Scheduled timeout = schedule(storeTimeout(), () -> answer.completeExceptionally(noAnswer()));
    call.whenComplete(
        (result, failure) ->
            loop.execute(
                () -> {
                  timeout.cancel();
                  if (failure == null) {
                    answer.complete(result);
                  } else {
                    answer.completeExceptionally(Failures.unwrap(failure));
                  }
                }));
    return answer;
  }

  /**
   * Makes a store call from the loop. Whether the store answers, throws or stays silent, the result
   * ends in a later task of the loop.
   */
  public <T> CompletableFuture<T> ask(Supplier<? extends CompletionStage<T>> call) {
    return bounded(attempt(call));
  }

  /** Completes a future on the loop after the store timeout, unless it has ended. Returns it. */
  public <T> CompletableFuture<T> completeOnTimeout(CompletableFuture<T> future, T value) {
    Scheduled timeout = schedule(storeTimeout(), () -> future.complete(value));
    future.whenComplete((result, failure) -> timeout.cancel());
    return future;
  }

  /** Returns the error for a call that took longer than the store timeout. */
  public TimeoutException noAnswer() {
    return new TimeoutException("no answer within " + Durations.format(storeTimeout()));
  }

  /** Makes a store call, and turns whatever it throws into a failed stage. */
  public static <T extends @Nullable Object> CompletionStage<T> attempt(
      Supplier<? extends CompletionStage<T>> call) {
    try {
      return requireNonNull(call.get());
    } catch (Throwable e) {
      // Even an error: the caller's next step, a retry or a renewal, hangs on this result.
      return failedFuture(e);
    }
  }

  private static Duration usualConnectTimeout(Settings settings) {
    return Collections.max(List.of(MIN_CONNECT_TIMEOUT, settings.storeTimeout().multipliedBy(2)));
  }

  private static String randomId() {
    byte[] bytes = new byte[10];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
