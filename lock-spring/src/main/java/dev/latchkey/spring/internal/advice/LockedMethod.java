package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInterruptedException;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Failures;
import dev.latchkey.spring.Locked;
import dev.latchkey.spring.internal.config.LatchkeyProperties;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/** What one method's {@link Locked} annotation asks for, parsed and checked once. */
final class LockedMethod {
  private static final boolean HAS_TRANSACTIONS =
      isPresent("org.springframework.transaction.TransactionManager");

  private final Method method;
  private final Locked locked;
  private final LockNames names;
  private final ReturnKind returnKind;
  private final @Nullable Object skippedCoroutineResult;
  private final Duration wait;
  private final @Nullable Duration maxHold;
  private final @Nullable MethodTransaction transaction;
  private final @Nullable StaleReadCheck staleReads;
  private final @Nullable MethodFence fence;
  private final boolean hasOwnThread;

  /** Parses the annotation, or throws {@link IllegalArgumentException} saying what is wrong. */
  LockedMethod(
      Method method, Class<?> type, LatchkeyProperties properties, ConfigurableBeanFactory beans) {
    this.method = method;
    locked = requireNonNull(AnnotatedElementUtils.findMergedAnnotation(method, Locked.class));
    ProxyCoverage.checkDeclaration(method, type);
    UnaryOperator<String> resolve =
        text -> requireNonNull(beans.resolveEmbeddedValue(text)).strip();
    names = new LockNames(resolve.apply(locked.name()), locked.key(), method, beans);
    if (names.declaresSeveral()) {
      checkSeveralAllowed();
    }
    returnKind = ReturnKind.of(method);
    skippedCoroutineResult =
        returnKind == ReturnKind.COROUTINE && locked.skipIfBusy()
            ? CoroutineMethods.skippedResult(method)
            : null;
    Class<?> returned = method.getReturnType();
    if (locked.skipIfBusy()
        && returned.isPrimitive()
        && returned != void.class
        && returned != boolean.class) {
      throw new IllegalArgumentException(
          "skipIfBusy has no " + returned + " to return; return an Optional");
    }
    wait =
        duration("waitFor", resolve.apply(locked.waitFor()))
            .orElse(locked.skipIfBusy() ? Duration.ZERO : properties.parsedDefaultWait());
    maxHold = duration("maxHold", resolve.apply(locked.maxHold())).orElse(null);
    if (Duration.ZERO.equals(maxHold)) {
      throw new IllegalArgumentException("maxHold must be positive");
    }
    if (locked.fenced() || locked.interruptOnLoss()) {
      checkWorksOnOneThread();
    }
    transaction = HAS_TRANSACTIONS ? new MethodTransaction(method, type, beans) : null;
    staleReads =
        transaction == null
            ? null
            : new StaleReadCheck(describe(method), transaction, properties.staleReads());
    fence = locked.fenced() ? fence(transaction, properties, beans) : null;
    hasOwnThread =
        AnnotatedElementUtils.hasAnnotation(method, Async.class)
            || AnnotatedElementUtils.hasAnnotation(type, Async.class);
  }

  /** Returns the lock for a call with these arguments. */
  DistributedLock lock(LockClient client, @Nullable Object[] arguments) {
    try {
      DistributedLock lock = lock(client, names.evaluate(arguments));
      return maxHold == null ? lock : lock.withMaxHold(maxHold);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(describe(method) + ": " + e.getMessage(), e);
    }
  }

  private DistributedLock lock(LockClient client, List<String> wanted) {
    if (wanted.size() > 1) {
      checkSeveralAllowed();
      return client.allOf(wanted);
    }
    String name = wanted.get(0);
    if (locked.shared()) {
      return client.readWriteLock(name).readLock();
    }
    return locked.fair() ? client.fairLock(name) : client.lock(name);
  }

  ReturnKind returnKind() {
    return returnKind;
  }

  Duration waitFor() {
    return wait;
  }

  /** Returns whether this failure to acquire means that the method is skipped. */
  boolean skips(Throwable failure) {
    return locked.skipIfBusy() && Failures.unwrap(failure) instanceof LockBusyException;
  }

  /** Returns what a blocking or suspending method gives when it is skipped. */
  @Nullable Object skippedResult() {
    if (returnKind == ReturnKind.COROUTINE) {
      return skippedCoroutineResult;
    }
    Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(method.getReturnType());
    if (type == Boolean.class) {
      return false;
    }
    return type == Optional.class ? Optional.empty() : null;
  }

  /** Returns whether a call made now works inside a transaction that is open on this thread. */
  boolean joinsOpenTransaction() {
    return transaction != null && transaction.joinsOpen();
  }

  /** Keeps a hold until the end of every transaction of this thread that the method joins. */
  void keepUntilCompletion(MethodHold hold) {
    if (transaction != null) {
      transaction.keepUntilCompletion(hold);
    }
  }

  /** Does what must come before the lock and the transaction. */
  void prepareCall(DistributedLock lock) {
    // Data that was read under this very lock is not stale.
    if (staleReads != null && !lock.isHeldByCurrentThread()) {
      staleReads.check();
    }
    fence().ifPresent(MethodFence::prepare);
  }

  Optional<MethodFence> fence() {
    return Optional.ofNullable(fence);
  }

  boolean interruptsOnLoss() {
    return locked.interruptOnLoss();
  }

  @Override
  public String toString() {
    return describe(method);
  }

  /**
   * Asks for the lock of an asynchronous method. If the body belongs on this thread, which has the
   * caller's transaction or is an executor's, the future is complete: its callbacks then run here.
   */
  CompletableFuture<LockHandle> request(DistributedLock lock) {
    CompletableFuture<LockHandle> request = lock.acquireAsync(wait);
    if (hasOwnThread || joinsOpenTransaction()) {
      awaitOutcome(request);
    }
    return request;
  }

  static String describe(Method method) {
    return "@Locked on " + ClassUtils.getQualifiedMethodName(method);
  }

  private void checkWorksOnOneThread() {
    if (ReturnKind.isPublisher(method)) {
      throw new IllegalArgumentException(
          "fenced and interruptOnLoss need work that stays on one thread, which that of a publisher"
              + " or a coroutine does not");
    }
  }

  private MethodFence fence(
      @Nullable MethodTransaction own, LatchkeyProperties properties, BeanFactory beans) {
    if (locked.shared()) {
      throw new IllegalArgumentException(
          "a shared lock cannot be fenced, since readers would refuse each other");
    }
    if (own == null || !own.isReadWrite()) {
      throw new IllegalArgumentException(
          "fenced needs @Transactional on this method, not read-only and with a propagation that"
              + " always gives a transaction");
    }
    if (!isPresent("dev.latchkey.jdbc.FenceGuard")
        || !isPresent("org.springframework.jdbc.datasource.DataSourceUtils")) {
      throw new IllegalArgumentException(
          "fenced needs the dependencies dev.latchkey:lock-jdbc and spring-jdbc");
    }
    return new MethodFence(own, wait, properties.create(), beans);
  }

  static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, Locked.class.getClassLoader());
  }

  private void checkSeveralAllowed() {
    if (locked.fair() || locked.shared()) {
      throw new IllegalArgumentException("a fair or shared lock takes one key, not several");
    }
  }

  private static void awaitOutcome(CompletableFuture<LockHandle> request) {
    try {
      Blocking.get(request, ChronoUnit.FOREVER.getDuration());
    } catch (ExecutionException | CancellationException | TimeoutException ignored) {
      // The request's callback reports it.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      request.completeExceptionally(
          new LockInterruptedException("Interrupted while waiting for a lock"));
    }
  }

  private static Optional<Duration> duration(String attribute, String text) {
    return text.isEmpty()
        ? Optional.empty()
        : Optional.of(LatchkeyProperties.duration(attribute, text));
  }
}
