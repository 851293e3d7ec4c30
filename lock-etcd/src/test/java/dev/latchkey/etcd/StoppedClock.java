package dev.latchkey.etcd;

import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** A store's context in which time passes, and timers fire, only when a test says so. */
final class StoppedClock implements StoreContext {
  private record Timer(long dueNanos, Runnable task) {}

  private final StoreContext real;
  private final AtomicLong now = new AtomicLong();
  private final List<Timer> timers = new CopyOnWriteArrayList<>();

  StoppedClock(StoreContext real) {
    this.real = real;
  }

  /** Lets time pass with no timer fired, as in a process that is paused. */
  void skip(Duration time) {
    now.addAndGet(time.toNanos());
  }

  void advance(Duration time) {
    skip(time);
    for (Timer timer : timers) {
      if (timer.dueNanos <= now.get() && timers.remove(timer)) {
        timer.task.run();
      }
    }
  }

  boolean hasTimerAfter(Duration time) {
    return timers.stream().anyMatch(timer -> timer.dueNanos > now.get() + time.toNanos());
  }

  @Override
  public long nanoTime() {
    return now.get();
  }

  @Override
  public Scheduled schedule(Duration delay, Runnable task) {
    Timer timer = new Timer(now.get() + delay.toNanos(), task);
    timers.add(timer);
    return () -> timers.remove(timer);
  }

  @Override
  public <T> CompletionStage<T> bounded(CompletionStage<T> call) {
    return real.bounded(call);
  }

  @Override
  public String namespace() {
    return real.namespace();
  }

  @Override
  public Duration lease() {
    return real.lease();
  }

  @Override
  public Duration storeTimeout() {
    return real.storeTimeout();
  }

  @Override
  public Duration connectTimeout() {
    return real.connectTimeout();
  }

  @Override
  public String clientId() {
    return real.clientId();
  }
}
