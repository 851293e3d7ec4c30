package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.jdbc.BareStore.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** On MySQL and MariaDB, {@code read_only} does not stop a user who has every privilege. */
class ReadOnlyReplicaTest {
  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aPrivilegedUserGetsNoLockFromAFormerPrimary(Product product) throws SQLException {
    Database database = product.shared();
    try (BareStore client = new BareStore(database, Database.unique());
        HikariDataSource pool = database.pool(1);
        Connection transaction = database.begin()) {
      TransactionLocks locks = TransactionLocks.on(pool);
      Ticket ticket = client.ticket("a", EXCLUSIVE);

      database.execute("SET GLOBAL read_only = ON");
      try {
        assertThatThrownBy(() -> join(ticket.acquire())).hasMessageContaining("replica");
        assertThatThrownBy(() -> locks.tryAcquire(transaction, "a", Duration.ZERO))
            .hasMessageContaining("replica");
      } finally {
        database.execute("SET GLOBAL read_only = OFF");
      }

      assertThat(join(ticket.acquire()).kind()).isEqualTo(Outcome.Kind.GRANTED);
    }
  }
}
