package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.jdbc.internal.dialect.Batch;
import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Schema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A batch means the same as its commands one by one, also where PostgreSQL applies it in bulk. */
class BatchTest {
  private static final long ABOVE_THE_CLOCK = 4_102_444_800_000_000L;
  private static final List<Command.Kind> ACQUIRES = List.of(Command.Kind.TRY, Command.Kind.JOIN);

  private final String namespace = Database.unique();

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void randomBatchesMatchSingleCommands(Product product) throws SQLException {
    Random random = new Random(11);
    List<Command> sent = new ArrayList<>();
    Map<String, Long> lastTokens = new HashMap<>();
    try (Connection connection = product.shared().connect()) {
      product.schema().ensure(connection, Schema.Part.LOCKS);
      run(connection, namespace, List.of(Command.floor(ABOVE_THE_CLOCK)));
      for (int round = 0; round < 40; round++) {
        List<Command> batch = round % 2 == 0 ? acquires(random, round) : releases(random, sent);
        batch.sort(Comparator.comparingInt(Command::bucket));
        Batch.Reply together = run(connection, namespace, batch);
        List<String> woken = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
          Command command = batch.get(i);
          long answer = together.answers().get(i);
          Batch.Reply alone = run(connection, namespace + "2", List.of(command));
          woken.addAll(alone.woken());
          assertThat(Math.min(answer, 2))
              .as("%s in round %d", command, round)
              .isEqualTo(Math.min(alone.answers().get(0), 2));
          if (answer > 1) {
            assertThat(answer)
                .isGreaterThan(lastTokens.getOrDefault(command.name(), ABOVE_THE_CLOCK));
            lastTokens.put(command.name(), answer + (command.shared() ? 0 : 63));
          }
        }
        assertThat(together.woken()).hasSameSizeAs(woken);
        if (round % 2 == 0) {
          sent.addAll(batch);
        }
      }
    }
  }

  @Test
  void aBulkReleaseReportsAnExpiredOrReplacedGrantAsGone() throws SQLException {
    Database database = Product.POSTGRESQL.shared();
    try (Connection connection = database.connect()) {
      database.product().schema().ensure(connection, Schema.Part.LOCKS);
      List<Long> tokens = run(connection, namespace, spread(Command.Kind.TRY, 0)).answers();
      database.execute(
          "UPDATE latchkey_request SET expires_at = 1 WHERE id = ?", namespace + "-id0");
      List<Command> releases = new ArrayList<>(spread(Command.Kind.RELEASE, 0));
      releases.set(1, spread(Command.Kind.RELEASE, tokens.get(1) - 1).get(1));
      releases.set(2, spread(Command.Kind.RELEASE, tokens.get(2)).get(2));

      assertThat(run(connection, namespace, releases).answers()).containsExactly(0L, 0L, 1L, 1L);
      assertThat(database.entries(namespace)).isZero();
    }
  }

  @Test
  void ofBatchesThatRaceForNewBucketsOneGetsEachName() {
    Database database = Product.POSTGRESQL.shared();
    List<String> granted = Collections.synchronizedList(new ArrayList<>());

    Workloads.together(
        4,
        () -> {
          try (BareStore client = new BareStore(database, namespace)) {
            IntStream.range(0, 500)
                .mapToObj(
                    i ->
                        client
                            .ticket("n" + i, EXCLUSIVE)
                            .acquire()
                            .thenApply(outcome -> outcome.token() > 0 && granted.add("n" + i)))
                .toList()
                .forEach(BareStore::join);
          }
        });

    assertThat(granted).hasSize(500).doesNotHaveDuplicates();
  }

  /** Three names share each bucket. */
  private static List<Command> acquires(Random random, int round) {
    List<Command> batch = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      int name = random.nextInt(30);
      Command.Kind kind = ACQUIRES.get(random.nextInt(2));
      batch.add(
          new Command(kind, name % 10, "n" + name, round + "." + i, random.nextBoolean(), 0, ""));
    }
    return batch;
  }

  /** Some are repeated, and some are of requests that were turned away. */
  private static List<Command> releases(Random random, List<Command> sent) {
    List<Command> batch = new ArrayList<>();
    Collections.shuffle(sent, random);
    for (Command old : sent.subList(0, 12)) {
      batch.add(
          new Command(Command.Kind.RELEASE, old.bucket(), old.name(), old.id(), false, 0, ""));
    }
    batch.add(batch.get(0));
    sent.subList(0, 11).clear();
    return batch;
  }

  private static List<Command> spread(Command.Kind kind, long token) {
    return IntStream.range(0, 4)
        .mapToObj(i -> new Command(kind, i, "n" + i, "id" + i, false, token, ""))
        .toList();
  }

  /** Runs commands as a client whose id is the namespace. */
  private static Batch.Reply run(Connection connection, String namespace, List<Command> commands)
      throws SQLException {
    List<Command> own =
        commands.stream()
            .map(
                c ->
                    new Command(
                        c.kind(),
                        c.bucket(),
                        c.name(),
                        namespace + "-" + c.id(),
                        c.shared(),
                        c.number(),
                        ""))
            .toList();
    return Dialect.of(connection, false)
        .run(connection, new Batch(namespace, namespace, TimeUnit.MINUTES.toMicros(5), own));
  }
}
