package dev.latchkey.bench.stores;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import javax.sql.DataSource;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.jdbc.JdbcLockProvider;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Spring Integration's and ShedLock's locks on a table, with the columns that each prescribes. */
final class JdbcPeers {
  static final String SPRING_TABLE =
      """
      CREATE TABLE INT_LOCK (
        lock_key char(36), region varchar(100), client_id char(36),
        created_date timestamp NOT NULL, expired_after timestamp NOT NULL,
        PRIMARY KEY (lock_key, region))""";
  static final String SHEDLOCK_TABLE =
      """
      CREATE TABLE shedlock (
        name varchar(64) PRIMARY KEY, lock_until timestamp NOT NULL,
        locked_at timestamp NOT NULL, locked_by varchar(255) NOT NULL)""";

  private static final Duration LEASE = Duration.ofSeconds(30);

  /**
   * ShedLock cannot wait, so its callers poll, as often as Spring's registry does. Polling faster
   * would shorten the waits and cost throughput.
   */
  private static final long POLL_MILLIS = 100;

  private JdbcPeers() {}

  static Function<String, Mutex> springRegistry(DataSource pool) {
    var repository = new DefaultLockRepository(pool);
    repository.setTransactionManager(new JdbcTransactionManager(pool));
    repository.afterPropertiesSet();
    repository.afterSingletonsInstantiated();
    var registry = new JdbcLockRegistry(repository, LEASE);
    return name -> Mutex.of(registry.obtain(name));
  }

  static Function<String, Mutex> shedLockOnTemplate(DataSource pool) {
    var provider =
        new JdbcTemplateLockProvider(
            JdbcTemplateLockProvider.Configuration.builder()
                .withJdbcTemplate(new JdbcTemplate(pool))
                .usingDbTime()
                .build());
    return name -> polling(provider, name);
  }

  static Function<String, Mutex> shedLockOnJdbc(DataSource pool) {
    var provider = new JdbcLockProvider(pool);
    return name -> polling(provider, name);
  }

  static Mutex polling(LockProvider provider, String name) {
    return new Mutex() {
      private Optional<SimpleLock> held = Optional.empty();

      @Override
      public void lock() throws InterruptedException {
        while (!tryLock()) {
          // Without jitter they would all wake together, and all but one would sleep again.
          Thread.sleep(POLL_MILLIS / 2 + ThreadLocalRandom.current().nextLong(POLL_MILLIS));
        }
      }

      @Override
      public void unlock() {
        held.orElseThrow().unlock();
      }

      private boolean tryLock() {
        held = provider.lock(new LockConfiguration(Instant.now(), name, LEASE, Duration.ZERO));
        return held.isPresent();
      }
    };
  }
}
