package dev.latchkey.spring.internal.job;

import static java.util.Objects.requireNonNull;

import dev.latchkey.spi.Names;
import dev.latchkey.spring.RunOnce;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;

/**
 * What a {@link RunOnce} method declares.
 *
 * @param task how Spring's scheduled task for this method prints itself
 * @param schedules how many of its schedules are turned on
 * @param usesLocalZone whether a cron schedule leaves its time zone to the machine
 */
record JobMethod(String name, String bean, String task, int schedules, boolean usesLocalZone) {
  /** Leaves room for what the names of the job's claims add. */
  private static final int MAX_NAME_BYTES = 256;

  /** Reads a method, or throws {@link IllegalStateException} if its runs cannot be protected. */
  static JobMethod of(
      Method method, Object bean, String beanName, UnaryOperator<String> placeholders) {
    Method invoked = AopUtils.selectInvocableMethod(method, bean.getClass());
    String task = invoked.getDeclaringClass().getName() + "." + invoked.getName();
    try {
      var all =
          AnnotatedElementUtils.getMergedRepeatableAnnotations(
              method, Scheduled.class, Schedules.class);
      if (all.isEmpty()) {
        throw new IllegalArgumentException(
            "it has no @Scheduled. To keep other calls apart, use @Locked");
      }
      checkWorksInPlace(method, AopProxyUtils.ultimateTargetClass(bean));
      RunOnce job =
          requireNonNull(AnnotatedElementUtils.findMergedAnnotation(method, RunOnce.class));
      List<Scheduled> enabled =
          all.stream()
              .filter(each -> !placeholders.apply(each.cron()).equals(Scheduled.CRON_DISABLED))
              .toList();
      return new JobMethod(
          Names.check(placeholders.apply(job.value()).strip(), MAX_NAME_BYTES),
          beanName,
          task,
          enabled.size(),
          enabled.stream()
              .anyMatch(
                  each -> !each.cron().isBlank() && placeholders.apply(each.zone()).isBlank()));
    } catch (IllegalArgumentException e) {
      throw refusal(task, e.getMessage());
    }
  }

  private static void checkWorksInPlace(Method method, Class<?> type) {
    if (method.getReturnType() != void.class) {
      throw new IllegalArgumentException(
          "it must return void, and finish its work before it returns. Wait in it for any future,"
              + " publisher or coroutine");
    }
    if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
        || AnnotatedElementUtils.hasAnnotation(type, Async.class)) {
      throw new IllegalArgumentException(
          "@Async would move its work out of the job's lock. Remove that, and give the scheduler"
              + " more threads with spring.task.scheduling.pool.size");
    }
  }

  IllegalStateException refusal(String reason) {
    return refusal(task, reason);
  }

  private static IllegalStateException refusal(String task, @Nullable String reason) {
    return new IllegalStateException("@RunOnce on " + task + ": " + reason);
  }
}
