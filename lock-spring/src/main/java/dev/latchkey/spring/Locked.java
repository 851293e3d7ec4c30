package dev.latchkey.spring;

import dev.latchkey.LockBusyException;
import dev.latchkey.LockLostException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs a bean's method under a distributed lock.
 *
 * <pre>{@code
 * @Locked(name = "sku", key = "#sku")
 * @Transactional
 * public void deduct(long sku, int quantity) { ... }
 * }</pre>
 *
 * <p><b>Transactions.</b> The lock is taken before the method's transaction begins, is checked just
 * before each commit, and is released after completion. A method called inside a transaction keeps
 * the lock until that one completes, unless it is {@code REQUIRES_NEW} or {@code NOT_SUPPORTED}.
 *
 * <p><b>Loss.</b> A lost lock fails the call with {@link LockLostException} and rolls back. Once a
 * transaction has committed under the lock, a loss found later goes only to the client's listeners,
 * so that the caller does not repeat work that is done.
 *
 * <p><b>Asynchronous methods.</b> One that returns {@code CompletionStage}, {@code
 * CompletableFuture}, {@code Mono}, {@code Flux} or {@code Publisher} is called once the lock is
 * granted, as a rule on another thread, and holds it until its result ends. Cancelling a publisher
 * ends it, but cancelling a future does not stop its work, which keeps the lock. Such a hold is not
 * reentrant. Any other method's hold belongs to its thread, and is.
 *
 * <p>As with all Spring advice, a call on {@code this} bypasses the proxy and takes no lock.
 *
 * @see CurrentLock
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Locked {
  /** The same as {@link #name}. */
  @AliasFor("name")
  String value() default "";

  /**
   * The lock's name, as plain text with any <code>${property}</code> placeholders. With a {@link
   * #key}, the lock is {@code name:key}; if the name is left out, the key is the whole name.
   */
  @AliasFor("value")
  String name() default "";

  /**
   * SpEL expressions over the arguments ({@code #sku}, {@code #order.id}, {@code #p0}) and beans
   * ({@code @tenants.current()}). A collection or array gives one key per element. Several keys are
   * taken all or none, without deadlock. A key must not be null, and must have a {@code toString}
   * that is the same in every process.
   */
  String[] key() default {};

  /**
   * How long to wait before failing with {@link LockBusyException}, such as {@code 500ms}, {@code
   * 2m} or a placeholder. The default is {@code latchkey.default-wait}, or no wait under {@link
   * #skipIfBusy}.
   */
  String waitFor() default "";

  /** Frees the lock after this long, even if the method still runs. The default is no limit. */
  String maxHold() default "";

  /** Grants the lock in order of arrival across all processes. It takes a single key. */
  boolean fair() default false;

  /** Takes the read side of the lock, which excludes only writers. It takes a single key. */
  boolean shared() default false;

  /**
   * Skips the method if the lock is busy, and returns {@code null}, {@code false}, an empty {@code
   * Optional}, a stage of {@code null} or an empty publisher. A store's outage is still an error.
   */
  boolean skipIfBusy() default false;

  /**
   * Passes the fence guard first thing in the method's transaction, so that a holder that has lost
   * its lock without knowing cannot write after the next one. It needs {@code @Transactional} on an
   * SQL database, and {@code lock-jdbc}. The call fails with {@link
   * dev.latchkey.StaleTokenException} if a later holder has passed, and with {@link
   * LockBusyException} if an earlier holder's transaction stays open for another {@link #waitFor},
   * or a second if that is longer.
   */
  boolean fenced() default false;

  /**
   * Interrupts the method's thread if the lock is lost while its body runs. The flag is cleared
   * when the body ends. As without it, the call then fails with {@link LockLostException}.
   */
  boolean interruptOnLoss() default false;
}
