package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class MisconfigurationTest {
  @AutoClose final TestApp app = new TestApp();

  /** What the start-up failure of this bean must say. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Says {
    String value();
  }

  record Order(long id) {}

  static final class Opaque {}

  @Says("give a name, a key or both")
  static class Nameless {
    @Locked
    void run() {}
  }

  @Says("put expressions in key")
  static class ExpressionAsName {
    @Locked("'sku:' + #sku")
    void run(int sku) {}
  }

  @Says("no.such")
  static class UnknownPlaceholder {
    @Locked("${no.such}")
    void run() {}
  }

  @Says("is not SpEL")
  static class Syntax {
    @Locked(key = "#sku +")
    void run(int sku) {}
  }

  @Says("must not be blank")
  static class BlankKey {
    @Locked(key = " ")
    void run() {}
  }

  @Says("uses #skuu, which is not among [#sku")
  static class Misspelt {
    @Locked(key = "'sku:' + #skuu")
    void run(int sku) {}
  }

  @Says("uses #p1")
  static class PastTheEnd {
    @Locked(key = "#p1")
    void run(int sku) {}
  }

  @Says("bare word sku")
  static class BareWord {
    @Locked(key = "sku")
    void run(int sku) {}
  }

  @Says("reads number")
  static class UnknownProperty {
    @Locked(key = "#order.number")
    void run(Order order) {}
  }

  @Says("no such bean")
  static class UnknownBean {
    @Locked(key = "@tenants.current()")
    void run() {}
  }

  @Says("no toString")
  static class IdentityKey {
    @Locked(key = "#key")
    void run(Opaque key) {}
  }

  @Says("bad waitFor: '5' is not a duration")
  static class NoUnit {
    @Locked(name = "a", waitFor = "5")
    void run() {}
  }

  @Says("maxHold must be positive")
  static class NoHold {
    @Locked(name = "a", maxHold = "0")
    void run() {}
  }

  @Says("takes one key")
  static class FairPair {
    @Locked(
        key = {"#a", "#b"},
        fair = true)
    void run(int a, int b) {}
  }

  @Says("takes one key")
  static class SharedList {
    @Locked(key = "#all", shared = true)
    void run(List<Long> all) {}
  }

  @Says("has no int to return")
  static class SkippedNumber {
    @Locked(name = "a", skipIfBusy = true)
    int run() {
      return 1;
    }
  }

  @Says("java.util.concurrent.Future is done")
  static class PlainFuture {
    @Locked("a")
    Future<?> run() {
      return null;
    }
  }

  @Says("cannot be intercepted")
  static class Private {
    @Locked("a")
    private void run() {}
  }

  @Says("cannot be intercepted")
  static class Final {
    @Locked("a")
    final void run() {}
  }

  @Says("cannot be intercepted")
  static class Static {
    @Locked("a")
    static void run() {}
  }

  @Says("WebAsyncTask is done")
  static class WebTask {
    @Locked("a")
    WebAsyncTask<String> run() {
      return null;
    }
  }

  @Says("DeferredResult is done")
  static class Deferred {
    @Locked("a")
    DeferredResult<String> run() {
      return null;
    }
  }

  @Says("SseEmitter is done")
  static class Emitter {
    @Locked("a")
    SseEmitter run() {
      return null;
    }
  }

  @Says("StreamingResponseBody is done")
  static class StreamingBody {
    @Locked("a")
    ResponseEntity<StreamingResponseBody> run() {
      return null;
    }
  }

  @Says("Flux is done")
  static class NestedPublisher {
    @Locked("a")
    Mono<ResponseEntity<Flux<String>>> run() {
      return null;
    }
  }

  @Says("while it creates or destroys")
  static class AtCreation {
    @PostConstruct
    @Locked("a")
    void run() {}
  }

  @Says("while it creates or destroys")
  static class AtDestruction {
    @PreDestroy
    @Locked("a")
    void run() {}
  }

  @Says("fenced needs @Transactional")
  static class FencedAlone {
    @Locked(name = "a", fenced = true)
    void run() {}
  }

  @Says("fenced needs @Transactional")
  static class FencedReadOnly {
    @Locked(name = "a", fenced = true)
    @Transactional(readOnly = true)
    void run() {}
  }

  @Says("fenced needs a transaction manager")
  static class FencedWithNoManager {
    @Locked(name = "a", fenced = true)
    @Transactional
    void run() {}
  }

  @Says("readers would refuse each other")
  static class FencedShared {
    @Locked(name = "a", fenced = true, shared = true)
    void run() {}
  }

  @Says("stays on one thread")
  static class InterruptedPublisher {
    @Locked(name = "a", interruptOnLoss = true)
    Mono<String> run() {
      return null;
    }
  }

  @Lazy
  @Says("give a name")
  static class NeverCreated {
    @Locked
    void run() {}
  }

  static class Sound {
    @Locked("a")
    @Transactional
    void run() {}
  }

  @EnableTransactionManagement(order = Ordered.HIGHEST_PRECEDENCE)
  static class TransactionsFirst {}

  static Stream<Class<?>> wrongBeans() {
    return Stream.of(MisconfigurationTest.class.getDeclaredClasses())
        .filter(type -> type.isAnnotationPresent(Says.class));
  }

  @ParameterizedTest
  @MethodSource("wrongBeans")
  void aWrongAnnotationStopsTheStart(Class<?> bean) {
    assertThatThrownBy(() -> app.start(bean))
        .hasMessageContainingAll(
            "@Locked on " + bean.getName() + ".run", bean.getAnnotation(Says.class).value());
    assertThat(app.context.isActive()).isFalse();
  }

  @Test
  void aLockedMethodNeedsAStore() {
    assertThatThrownBy(() -> app.withoutUrl().start(Sound.class))
        .hasMessageContaining("Set latchkey.url");
  }

  @Test
  void aBeanThatEscapedTheProxyIsRefused() {
    app.context.getBeanFactory().registerSingleton("ready", new Sound());
    assertThatThrownBy(app::start).hasMessageContaining("'ready' has no proxy");
  }

  @Test
  void transactionAdviceThatNothingCanPrecedeIsRefused() {
    assertThatThrownBy(() -> app.start(Sound.class, TransactionsFirst.class))
        .hasStackTraceContaining("larger order");
  }
}
