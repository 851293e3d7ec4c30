package dev.latchkey.internal.record;

import static dev.latchkey.internal.record.FakeClient.LEASE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockMode;
import dev.latchkey.internal.record.FakeClient.Call;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import dev.latchkey.spi.record.RecordLocks;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Seeded runs of several clients whose calls are delayed, lost and repeated. */
class RandomFaultsTest {
  private static final int SEEDS = Integer.getInteger("record.seeds", 20);

  @Test
  void holdsExcludeTokensRiseAndNothingIsLeft() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Run run = new Run(seed);
      assertThat(run.violations).as("seed %d", seed).isEmpty();
      assertThat(run.grants).as("seed %d", seed).hasSizeGreaterThan(20);
      assertThat(run.store.list(RecordLocks.prefixOf(FakeClient.NAMESPACE), null).records())
          .as("seed %d", seed)
          .isEmpty();
    }
  }

  @Test
  void aSeedDecidesEverything() {
    assertThat(new Run(7).grants).hasToString(new Run(7).grants.toString());
  }

  /** A grant, whose end moves as it is renewed and released. */
  private record Grant(String name, LockMode mode, long token, long[] validUntil) {
    @Override
    public String toString() {
      return name + " " + mode + " " + token + " until " + validUntil[0];
    }
  }

  private static final class Run {
    final FakeStore store = new FakeStore();
    final List<Grant> grants = new ArrayList<>();
    final List<String> violations = new ArrayList<>();
    private final Random random;
    private boolean over;

    Run(int seed) {
      random = new Random(seed);
      if (seed % 2 == 0) {
        store.traits = store.traits.withClock(Duration.ofSeconds(1), Duration.ofMillis(500));
      }
      for (int i = 0; i < 3; i++) {
        FakeClient client = store.client();
        client.storeTimeout = Duration.ofSeconds(2);
        client.catcher = this::disturb;
        request(client);
        request(client);
      }
      store.pass(Duration.ofMinutes(1));
      over = true;
      store.pass(Duration.ofMinutes(1));
    }

    private boolean disturb(Call<?> call) {
      store.clockError = store.traits.clockMargin().multipliedBy(random.nextInt(2));
      switch (over ? -1 : random.nextInt(60)) {
        case 0 -> within(5_000, call.effect()::get);
        case 1 -> within(5_000, call::deliver);
        case 2 -> {
          call.reply().completeExceptionally(new IOException("Connection reset"));
          within(100, call.effect()::get);
        }
        case 3 -> {
          call.deliver();
          within(10_000, call.effect()::get);
        }
        default -> within(20, call::deliver);
      }
      return true;
    }

    private void request(FakeClient client) {
      if (!over) {
        String name = "x" + random.nextInt(3);
        LockMode mode = random.nextBoolean() ? LockMode.SHARED : LockMode.EXCLUSIVE;
        ask(client, client.ticket(name, mode, random.nextInt(4) > 0), name, mode);
      }
    }

    private void ask(FakeClient client, Ticket ticket, String name, LockMode mode) {
      client
          .bounded(ticket.acquire())
          .whenComplete(
              (outcome, failure) -> {
                if (failure == null && outcome.validUntilNanos() > store.now()) {
                  hold(client, ticket, granted(name, mode, outcome));
                } else if (random.nextInt(20) > 0
                    && (failure != null || outcome.kind() == Outcome.Kind.QUEUED)) {
                  within(200, () -> ask(client, ticket, name, mode));
                } else {
                  leave(client, ticket);
                }
              });
    }

    private Grant granted(String name, LockMode mode, Outcome outcome) {
      var grant = new Grant(name, mode, outcome.token(), new long[] {outcome.validUntilNanos()});
      for (Grant earlier : grants) {
        boolean conflicts =
            earlier.name().equals(name)
                && (mode == LockMode.EXCLUSIVE || earlier.mode() == LockMode.EXCLUSIVE);
        if (conflicts
            && (earlier.validUntil()[0] > store.now()
                || earlier.token() + outcome.span() > grant.token())) {
          violations.add(grant + " came at " + store.now() + ", after " + earlier);
        }
      }
      grants.add(grant);
      return grant;
    }

    private void hold(FakeClient client, Ticket ticket, Grant grant) {
      long[] end = grant.validUntil();
      int choice = random.nextInt(20);
      if (choice == 0) {
        // Its process dies, and leaves the grant to expire.
        store.after(LEASE, () -> request(client));
      } else if (choice > 5 || end[0] <= store.now()) {
        end[0] = Math.min(end[0], store.now());
        leave(client, ticket);
      } else {
        ticket
            .renew()
            .thenAccept(
                renewal -> {
                  if (end[0] > store.now()) {
                    end[0] = Math.max(end[0], renewal.validUntilNanos());
                  }
                });
        within(1_500, () -> hold(client, ticket, grant));
      }
    }

    private void leave(FakeClient client, Ticket ticket) {
      ticket.release();
      within(500, () -> request(client));
    }

    private void within(int millis, Runnable action) {
      store.after(Duration.ofNanos(random.nextLong(millis * 1_000_000L)), action);
    }
  }
}
