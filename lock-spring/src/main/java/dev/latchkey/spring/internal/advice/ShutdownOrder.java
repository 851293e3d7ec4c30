package dev.latchkey.spring.internal.advice;

import dev.latchkey.LockClient;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.scheduling.TaskScheduler;

/**
 * Closes the client after whatever may still be working under its locks.
 *
 * <p>The client closes when beans are destroyed, which is after the web server and every other
 * lifecycle bean has stopped, and before the beans that it depends on. But an executor that awaits
 * its tasks does so while it is destroyed, so executors are made to depend on the client.
 */
public final class ShutdownOrder implements ApplicationListener<ContextClosedEvent> {
  private final ConfigurableListableBeanFactory beans;

  public ShutdownOrder(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    Stream.of(Executor.class, TaskScheduler.class)
        .flatMap(type -> Stream.of(beans.getBeanNamesForType(type, false, false)))
        .forEach(executor -> closeClientsAfter(executor, beans));
  }

  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }

  /** Has a bean destroyed before the clients, unless a client needs it to reach its store. */
  static void closeClientsAfter(String bean, ConfigurableListableBeanFactory beans) {
    for (String client : beans.getBeanNamesForType(LockClient.class, false, false)) {
      if (!withDependencies(client, beans, new HashSet<>()).contains(bean)) {
        beans.registerDependentBean(client, bean);
      }
    }
  }

  private static Set<String> withDependencies(
      String bean, ConfigurableBeanFactory beans, Set<String> found) {
    if (found.add(bean)) {
      for (String dependency : beans.getDependenciesForBean(bean)) {
        withDependencies(dependency, beans, found);
      }
    }
    return found;
  }
}
