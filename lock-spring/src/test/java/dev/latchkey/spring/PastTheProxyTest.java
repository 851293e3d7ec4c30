package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.context.request.async.WebAsyncTask;
import reactor.core.publisher.Mono;

/** Set-ups in which Spring would run a method, or its work, with no lock. */
class PastTheProxyTest {
  @AutoClose final TestApp app = new TestApp();

  static class Sound {
    @Locked("a")
    public void run() {}
  }

  static class Initializing implements InitializingBean {
    @Override
    @Locked("a")
    public void afterPropertiesSet() {}
  }

  static class Closing implements AutoCloseable {
    @Override
    @Locked("a")
    public void close() {}
  }

  static class WithInitMethod {
    @Bean(initMethod = "run")
    Sound sound() {
      return new Sound();
    }
  }

  static class BehindAnInterface extends Sound implements Supplier<String> {
    @Override
    public String get() {
      return "";
    }
  }

  @EnableScheduling
  static class SelfInjected {
    @Autowired SelfInjected self;

    @Scheduled(cron = "0 0 0 1 1 *")
    @Locked("a")
    void run() {}
  }

  @EnableScheduling
  static class LazilySelfInjected {
    @Autowired @Lazy LazilySelfInjected self;

    @Scheduled(cron = "0 0 0 1 1 *")
    @Locked("a")
    void run() {}
  }

  @Scope(proxyMode = ScopedProxyMode.TARGET_CLASS)
  static class Scoped {
    @Scheduled(cron = "0 0 0 1 1 *")
    @Locked("a")
    void run() {}

    @Locked("a")
    List<Callable<String>> claimTasks() {
      return List.of();
    }
  }

  static class Vague {
    @Locked("a")
    Object answer(Object result) {
      return result;
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {Initializing.class, Closing.class, WithInitMethod.class})
  void aLifecycleCallbackIsRefused(Class<?> bean) {
    assertThatThrownBy(() -> app.start(bean)).hasMessageContaining("while it creates or destroys");
  }

  @Test
  void aMethodThatTheProxyLacksIsRefused() {
    app.context.register(BehindAnInterface.class);
    assertThatThrownBy(app::start).hasMessageContaining("only its interfaces");
  }

  @Test
  void aScheduledMethodInACircularReferenceIsRefused() {
    assertThatThrownBy(() -> app.start(SelfInjected.class))
        .hasStackTraceContaining("circular reference");
  }

  @Test
  void aLazyReferenceIsTheCure() {
    app.start(LazilySelfInjected.class).run();
    TestApp.eventually(() -> app.events.acquired.contains("a"));
  }

  @Test
  void aScopedProxyAndAListOfTasksAreSound() {
    assertThat(app.start(Scoped.class).claimTasks()).isEmpty();
    TestApp.eventually(() -> app.events.acquired.contains("a"));
  }

  @Test
  void aChildContextWithoutTheAdviceIsRefused() {
    app.start();
    try (var child = new AnnotationConfigApplicationContext()) {
      child.setParent(app.context);
      child.register(Sound.class);
      assertThatThrownBy(child::refresh).hasMessageContaining("child context");
    }
  }

  @Test
  void deferredWorkBehindAVagueTypeFailsTheCall() {
    Vague vague = app.start(Vague.class);
    Callable<String> work = () -> "later";
    assertThat(vague.answer("now")).isEqualTo("now");
    for (Object result : List.of(work, new WebAsyncTask<>(work), ResponseEntity.ok(Mono.empty()))) {
      assertThatIllegalStateException()
          .isThrownBy(() -> vague.answer(result))
          .withMessageContaining("released before the work");
    }
    assertThat(app.isLocked("a")).isFalse();
  }
}
