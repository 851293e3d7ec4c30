package dev.latchkey.jdbc.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.internal.support.RepeatingTask;
import dev.latchkey.jdbc.internal.dialect.Batch;
import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.StoreContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Removes, in every namespace, the expired claims and requests that nobody comes back to. Each
 * sweep also measures the {@link HighestToken}.
 */
final class Sweeper {
  private static final System.Logger LOG = System.getLogger(Sweeper.class.getName());
  private static final Duration SHORTEST_PERIOD = Duration.ofSeconds(1);
  private static final Duration LONGEST_PERIOD = Duration.ofMinutes(1);

  private final StoreContext context;
  private final ConnectionWorkers connections;
  private final CommandSender commands;
  private final Dialect dialect;
  private final HighestToken highestToken;
  private final Duration period;

  private record Expired(String namespace, Command removal) {}

  Sweeper(
      StoreContext context,
      ConnectionWorkers connections,
      CommandSender commands,
      Dialect dialect,
      HighestToken highestToken) {
    this.context = context;
    this.connections = connections;
    this.commands = commands;
    this.dialect = dialect;
    this.highestToken = highestToken;
    this.period =
        Collections.min(
            List.of(LONGEST_PERIOD, Collections.max(List.of(SHORTEST_PERIOD, context.lease()))));
  }

  /** Sweeps now, since some clients live for moments only, and then about once a lease. */
  void start() {
    RepeatingTask.start(
        context,
        Duration.ZERO,
        connections::isOpen,
        () -> connections.submit(this::sweep).handle(this::pause));
  }

  private Duration pause(@Nullable Integer found, @Nullable Throwable failure) {
    if (failure != null) {
      LOG.log(System.Logger.Level.DEBUG, "Expired rows stay until the next sweep", failure);
    }
    return found != null && found == Batch.MAX_SIZE ? Duration.ZERO : period;
  }

  private int sweep(Connection connection) throws SQLException {
    highestToken.measure(connection);
    return Math.max(
        sweep(connection, "latchkey_request", Command.Kind.PRUNE),
        sweep(connection, "latchkey_claim", Command.Kind.UNCLAIM));
  }

  /** Removes up to a batch of rows, by commands that check the expiry again under its bucket. */
  private int sweep(Connection connection, String table, Command.Kind removal) throws SQLException {
    List<Expired> rows =
        Sql.all(
            connection,
            dialect.withShortWait(
                "SELECT namespace, name, id FROM "
                    + table
                    + " WHERE expires_at <= "
                    + dialect.clock()
                    + " LIMIT "
                    + Batch.MAX_SIZE),
            row ->
                new Expired(
                    row.getString(1),
                    Command.of(removal, new String(row.getBytes(2), UTF_8), row.getString(3), 0)));
    Map<String, List<Command>> byNamespace =
        rows.stream()
            .sorted(Comparator.comparingInt(row -> row.removal().bucket()))
            .collect(
                Collectors.groupingBy(
                    Expired::namespace, Collectors.mapping(Expired::removal, Collectors.toList())));
    for (Map.Entry<String, List<Command>> namespace : byNamespace.entrySet()) {
      commands.run(connection, namespace.getKey(), namespace.getValue());
    }
    return rows.size();
  }
}
