package dev.latchkey.etcd;

import static dev.latchkey.etcd.OnOneServer.PATIENCE;
import static dev.latchkey.etcd.OnOneServer.join;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.LockMode;
import dev.latchkey.Locks;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.ClientBuilder;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** A store whose calls a test makes itself, can hold back, and times by a stopped clock. */
final class SteppedStore implements AutoCloseable {
  static final Duration LEASE = Duration.ofMinutes(2);

  private static final AtomicInteger REQUESTS = new AtomicInteger();

  final HeldCalls calls = new HeldCalls();
  LockStore store;
  StoppedClock clock;

  private final Client etcd;
  private final LockClient locks;

  SteppedStore(String endpoint) {
    this(Client.builder().endpoints(endpoint), PATIENCE);
  }

  SteppedStore(ClientBuilder client, Duration storeTimeout) {
    etcd = client.interceptor(calls).build();
    locks =
        Locks.builder()
            .lease(LEASE)
            .storeTimeout(storeTimeout)
            .store(
                context -> {
                  clock = new StoppedClock(context);
                  store = EtcdSettings.of(etcd).open(clock);
                  return store;
                })
            .build();
  }

  Ticket ticket(String name, String description) {
    String id = "0123456789abcdef0123-" + REQUESTS.incrementAndGet();
    return store.ticket(new Asking(id, name, LockMode.EXCLUSIVE, true, description));
  }

  Ticket granted(String name) {
    Ticket ticket = ticket(name, "");
    assertThat(join(ticket.acquire()).kind()).isEqualTo(Outcome.Kind.GRANTED);
    return ticket;
  }

  /** Renews a hold half a lease later, and checks that it is then valid for most of another. */
  void assertRenews(Ticket holder) {
    clock.skip(LEASE.dividedBy(2));
    assertThat(join(holder.renew()).validUntilNanos())
        .isGreaterThan(clock.nanoTime() + LEASE.toNanos() * 3 / 4);
  }

  @Override
  public void close() {
    locks.close();
    etcd.close();
  }
}
