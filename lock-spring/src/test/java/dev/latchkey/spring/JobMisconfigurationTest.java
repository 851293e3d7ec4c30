package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import reactor.core.publisher.Mono;

/** A job that cannot be protected stops the start. */
class JobMisconfigurationTest {
  private static final String YEARLY = "@yearly";

  @AutoClose final TestApp app = new TestApp();

  @EnableScheduling
  static class Scheduling {
    @Bean
    ManualScheduler taskScheduler() {
      return new ManualScheduler(Fleet.START, ZoneOffset.UTC);
    }
  }

  static class Sound {
    @Scheduled(cron = YEARLY)
    @RunOnce("job")
    void run() {
      assertThat(CurrentLock.handle().isHeld()).isTrue();
    }
  }

  static class SameName extends Sound {}

  static class Unscheduled {
    @RunOnce("job")
    void run() {}
  }

  static class Nameless {
    @Scheduled(cron = YEARLY)
    @RunOnce(" ")
    void run() {}
  }

  @Async
  static class Asynchronous extends Sound {}

  static class Future {
    @Scheduled(cron = YEARLY)
    @RunOnce("job")
    CompletableFuture<Void> run() {
      return new CompletableFuture<>();
    }
  }

  static class Reactive {
    @Scheduled(cron = YEARLY)
    @RunOnce("job")
    Mono<Void> run() {
      return Mono.empty();
    }
  }

  static class OneTime {
    @Scheduled(initialDelay = 60_000)
    @RunOnce("job")
    void run() {}
  }

  static class TooRare {
    @Scheduled(fixedRateString = "400d")
    @RunOnce("job")
    void run() {}
  }

  @Lazy
  static class Late extends Sound {}

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(List.of(Unscheduled.class), "no @Scheduled"),
        Arguments.of(List.of(Nameless.class), "name"),
        Arguments.of(List.of(Asynchronous.class), "@Async would move"),
        Arguments.of(List.of(Future.class), "must return void"),
        Arguments.of(List.of(Reactive.class), "must return void"),
        Arguments.of(List.of(OneTime.class), "no firing to share"),
        Arguments.of(List.of(TooRare.class), "use a cron schedule"),
        Arguments.of(List.of(Sound.class, SameName.class), "both have a job 'job'"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void theMessageNamesTheMethodAndTheCause(List<Class<?>> beans, String cause) {
    assertThatThrownBy(() -> app.start(Scheduling.class, beans.toArray(Class<?>[]::new)))
        .hasMessageContainingAll("@RunOnce on ", ".run: ", cause);
  }

  @Test
  void aJobNeedsAStore() {
    assertThatThrownBy(() -> app.withoutUrl().start(Scheduling.class, Sound.class))
        .hasMessageContaining("latchkey.url");
  }

  @Test
  void aSchedulerThatReplacesLatchkeysIsFoundOut() {
    SchedulingConfigurer last =
        tasks -> tasks.setTaskScheduler(new ManualScheduler(Fleet.START, ZoneOffset.UTC));
    app.context.addBeanFactoryPostProcessor(beans -> beans.registerSingleton("last", last));
    assertThatThrownBy(() -> app.start(Scheduling.class, Sound.class))
        .hasMessageContaining("scheduled past Latchkey");
  }

  @Test
  void aJobOfABeanThatIsCreatedLaterIsProtectedToo() {
    app.start(Scheduling.class, Late.class);
    app.context.getBean(Late.class);
    app.context.getBean(ManualScheduler.class).fireCron();
    assertThat(app.rival.admin().listClaims("job#")).hasSize(1);
  }

  @Test
  void anApplicationThatSchedulesNothingStarts() {
    app.start(Sound.class).run();
  }
}
