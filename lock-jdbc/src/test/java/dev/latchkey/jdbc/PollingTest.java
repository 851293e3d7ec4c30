package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.BareStore.join;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A waiter that counts those ahead of it, in place of asking for the lock. */
class PollingTest {
  @Test
  void itIsQueuedOnlyWhileSomebodyIsAhead() {
    Database database = Product.MARIADB.empty();
    try (BareStore others = new BareStore(database, "polling");
        BareStore own = new BareStore(database, "polling")) {
      List<Ticket> ahead =
          Stream.generate(() -> others.ticket("a", LockMode.EXCLUSIVE)).limit(3).toList();
      ahead.forEach(ticket -> join(ticket.acquire()));
      Ticket waiter = own.ticket("a", LockMode.EXCLUSIVE);
      assertThat(join(waiter.acquire()).kind()).isEqualTo(Outcome.Kind.QUEUED);
      assertThat(join(waiter.acquire()).kind()).isEqualTo(Outcome.Kind.QUEUED);

      ahead.forEach(ticket -> join(ticket.release()));
      assertThat(join(waiter.acquire()).kind()).isEqualTo(Outcome.Kind.GRANTED);
    }
  }
}
