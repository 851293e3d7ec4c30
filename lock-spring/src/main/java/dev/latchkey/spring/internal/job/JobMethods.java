package dev.latchkey.spring.internal.job;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.spring.RunOnce;
import dev.latchkey.spring.internal.advice.AnnotatedMethods;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotationUtils;

/** Finds and checks the {@link RunOnce} methods of each bean, just before Spring schedules them. */
final class JobMethods implements BeanPostProcessor, Ordered {
  private final ConfigurableBeanFactory beans;
  private final Map<String, JobMethod> byTask = new ConcurrentHashMap<>();

  JobMethods(ConfigurableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 1;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    Class<?> type = AopProxyUtils.ultimateTargetClass(bean);
    if (bean instanceof AopInfrastructureBean
        || !AnnotationUtils.isCandidateClass(type, RunOnce.class)) {
      return bean;
    }
    for (Method method : AnnotatedMethods.of(type, RunOnce.class)) {
      add(JobMethod.of(method, bean, name, this::resolve));
    }
    return bean;
  }

  /** Returns the job that a scheduled task runs. Spring's task shows its method in no other way. */
  Optional<JobMethod> of(Runnable task) {
    return byTask.isEmpty() ? Optional.empty() : Optional.ofNullable(byTask.get(task.toString()));
  }

  Collection<JobMethod> all() {
    return byTask.values();
  }

  private synchronized void add(JobMethod job) {
    for (JobMethod other : all()) {
      if (!other.equals(job) && other.name().equals(job.name())) {
        throw job.refusal(
            "the beans '%s' and '%s' both have a job '%s', and each run of one would skip the other"
                .formatted(other.bean(), job.bean(), job.name()));
      }
      if (!other.equals(job) && other.task().equals(job.task())) {
        throw job.refusal(
            "the jobs of the beans '%s' and '%s' cannot be told apart behind this interface. Set spring.aop.proxy-target-class=true"
                .formatted(other.bean(), job.bean()));
      }
    }
    byTask.put(job.task(), job);
  }

  private String resolve(String text) {
    return requireNonNullElse(new EmbeddedValueResolver(beans).resolveStringValue(text), "");
  }
}
