package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;

/** The tests that an application writes for its own {@link Locked} methods. */
class ApplicationTestsTest {
  static class Tokens implements Supplier<String> {
    /**
     * With an interface, a slice would by default give this a proxy that lacks the other method.
     */
    @Override
    public String get() {
      return "";
    }

    @Locked("a")
    long token() {
      return CurrentLock.fencingToken();
    }
  }

  static class MoreTokens {
    @Locked("b")
    long token() {
      return CurrentLock.fencingToken();
    }
  }

  static class SpiedTokens {
    @Locked("c")
    long token() {
      return CurrentLock.fencingToken();
    }
  }

  @ContextConfiguration(
      classes = {
        Tokens.class,
        MoreTokens.class,
        SpiedTokens.class,
        LatchkeyAutoConfiguration.class
      })
  @TestPropertySource(
      properties = {"latchkey.url=memory:replaced", "latchkey.require=survives-failover"})
  static class Replacing {
    @MockitoBean Tokens mock;
    @TestBean MoreTokens stub;
    @MockitoSpyBean SpiedTokens spy;

    static MoreTokens stub() {
      return new MoreTokens() {
        @Override
        long token() {
          return 7;
        }
      };
    }
  }

  @AutoConfigurationPackage
  static class Application {}

  @ContextConfiguration(classes = {Application.class, JpaShop.class})
  @TestPropertySource(
      properties = {
        "spring.autoconfigure.exclude=",
        "latchkey.url=redis://127.0.0.1:1",
        "latchkey.require=survives-failover"
      })
  static class JpaSlice extends Slices.Jpa {
    @Autowired JpaShop shop;
  }

  @ContextConfiguration(classes = Tokens.class)
  @TestPropertySource(properties = "spring.autoconfigure.exclude=")
  static class JdbcSlice extends Slices.Jdbc {
    @Autowired Tokens tokens;
  }

  @ContextConfiguration(classes = Tokens.class)
  static class WebSlice extends Slices.Web {
    @Autowired Tokens tokens;
  }

  @Test
  void aLockedBeanCanBeMockedStubbedOrSpiedOn() throws Exception {
    run(
        Replacing.class,
        test -> {
          Mockito.when(test.mock.token()).thenReturn(5L);
          assertThat(test.mock.token()).isEqualTo(5);
          assertThat(test.stub.token()).isEqualTo(7);
          assertThat(test.spy.token()).isPositive();
        });
  }

  @Test
  void aJpaSliceLocksAndFencesWithoutTheStoreOfProduction() throws Exception {
    run(
        JpaSlice.class,
        test -> {
          test.shop.stock();
          assertThat(test.shop.sell(() -> {})).isPositive();
          assertThat(test.shop.units()).isEqualTo(9);
        });
  }

  @Test
  void otherSlicesLockToo() throws Exception {
    run(JdbcSlice.class, test -> assertThat(test.tokens.token()).isPositive());
    run(WebSlice.class, test -> assertThat(test.tokens.token()).isPositive());
  }

  @Test
  void aPlainUnitTestSetsTheCurrentLock() {
    try (LockClient locks = Locks.connect("memory:" + UUID.randomUUID());
        LockHandle held = locks.lock("a").acquire(Duration.ZERO)) {
      try (CurrentLock.Scope current = CurrentLock.set(held)) {
        assertThat(new Tokens().token()).isEqualTo(held.fencingToken());
      }
      assertThatIllegalStateException().isThrownBy(CurrentLock::handle);
    }
  }

  /** Prepares an instance as Spring's JUnit extension would. */
  private static <T> void run(Class<T> type, Consumer<T> test) throws Exception {
    T instance = BeanUtils.instantiateClass(type);
    TestContextManager spring = new TestContextManager(type);
    spring.prepareTestInstance(instance);
    try {
      test.accept(instance);
    } finally {
      spring.getTestContext().markApplicationContextDirty(null);
    }
  }
}
