package dev.latchkey.internal.engine;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockHandle;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * Makes blocking calls without blocking, so that one real thread can stand for many. It does what
 * {@link BlockingAcquire} does around its wait, and has its own value of the client's thread-local.
 */
public final class SimulatedThread {
  private static final Field ACQUISITIONS = field(EngineClient.class, "acquisitions");
  private static final Field SPEC = field(EngineLock.class, "spec");
  private static final Field BY_NAME = field(ThreadHandles.class, "byName");
  private static final Field HOLDS = field(Acquisition.class, "holds");

  private final String name;
  private final Acquisitions acquisitions;
  private final ThreadLocal<Object> local;
  private Object ownValue;
  private Acquisition call;

  public SimulatedThread(EngineClient client, String name) {
    this.name = name;
    this.acquisitions = read(ACQUISITIONS, client);
    this.local = read(BY_NAME, acquisitions.handles().byThread());
  }

  /** Starts a call. The result ends on the loop, and its handle must be passed to {@link #own}. */
  public CompletableFuture<? extends LockHandle> acquire(DistributedLock lock, Duration wait) {
    Thread real = Thread.currentThread();
    String realName = real.getName();
    real.setName(name);
    try {
      call =
          asThisThread(new BlockingAcquire(acquisitions, read(SPEC, lock), wait, false)::prepare);
    } finally {
      real.setName(realName);
    }
    return call.start();
  }

  public void interrupt() {
    call.cancel();
  }

  /** Returns the names that the call under way has taken so far. */
  public List<String> taken() {
    return SimulatedThread.<List<Hold>>read(HOLDS, call).stream().map(Hold::name).toList();
  }

  /** Returns those of {@link #taken} that have not been lost since, as by a {@code maxHold}. */
  public List<String> stillHeld() {
    return SimulatedThread.<List<Hold>>read(HOLDS, call).stream()
        .filter(hold -> hold.lossReason() == null)
        .map(Hold::name)
        .toList();
  }

  public void own(LockHandle handle) {
    asThisThread(
        () -> {
          acquisitions.handles().byThread().add((Handle) handle);
          return handle;
        });
  }

  public CompletionStage<Void> release(LockHandle handle) {
    return asThisThread(handle::releaseAsync);
  }

  private <T> T asThisThread(Supplier<T> action) {
    local.set(ownValue);
    try {
      return action.get();
    } finally {
      ownValue = local.get();
      local.remove();
    }
  }

  private static Field field(Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T read(Field field, Object owner) {
    try {
      return (T) field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
