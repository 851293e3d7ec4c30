package dev.latchkey.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs each firing of a {@code @Scheduled} method on one instance, and never two runs at a time.
 *
 * <pre>{@code
 * @Scheduled(cron = "0 0 3 * * *", zone = "UTC")
 * @RunOnce("daily-report")
 * public void report() { ... }
 * }</pre>
 *
 * <p>A cron firing runs only if it is later than the last one that ran, so the instances' clocks
 * need not agree. A fixed rate or delay is measured from the last run on any instance. A firing
 * runs <i>at most</i> once: it is not made up for if the last run is still going, the store is
 * down, or the run fails.
 *
 * <p>The method must return {@code void}, and finish its work before it returns. It is also {@link
 * Locked} under the job's name, with no wait. So {@link CurrentLock} works in it, and a call from
 * other code runs it at once, or throws {@link dev.latchkey.LockBusyException} during another run.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Locked(waitFor = "0")
public @interface RunOnce {
  /**
   * The job's name, which is also that of its lock, with any <code>${property}</code> placeholders.
   * Instances take turns if they use the same name, store and namespace.
   */
  @AliasFor(annotation = Locked.class, attribute = "name")
  String value();
}
