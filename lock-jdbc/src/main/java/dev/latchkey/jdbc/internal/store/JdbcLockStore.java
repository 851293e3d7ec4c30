package dev.latchkey.jdbc.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.Guarantee;
import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Schema;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.fence.FenceTable;
import dev.latchkey.jdbc.internal.pool.ConnectionSource;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One client's use of a database. The rules of the queue are in the stored procedures. */
public final class JdbcLockStore implements LockStore {
  static final Pattern ID = Pattern.compile("[!-~]{1,64}");

  private final Runnable startTimers;
  private final Runnable closeConnections;
  private final CommandSender commands;
  private final QueryLane lane;
  private final AdminQueries queries;
  private final SqlClaims claims;
  private final JdbcTicket.Shared shared;
  private final HighestToken highestToken;

  /** The guarantees that follow from settings, and so last as long as the client. */
  private final Set<Guarantee> lasting = EnumSet.of(Guarantee.NO_EVICTION);

  /** Prepares the database on one of the workers' connections. */
  public JdbcLockStore(
      StoreContext context,
      ConnectionSource source,
      ConnectionWorkers connections,
      ConnectionWorkers spare,
      Runnable closeConnections,
      Connection connection)
      throws SQLException {
    Dialect dialect = Dialect.of(connection, source.isOwn());
    Schema schema = new Schema(dialect, source.mayCreate() && !context.isAdminOnly());
    Waiters waiters = new Waiters(context);
    boolean listens = source.mayListen() && dialect.canListen(connection);
    Runnable onQueued =
        listens ? new PostgresListener(context, connections, waiters)::demand : () -> {};
    this.closeConnections = closeConnections;
    this.highestToken = new HighestToken(context, dialect);
    this.commands = new CommandSender(context, connections, spare, dialect, schema, waiters);
    this.queries = new AdminQueries(context.namespace(), dialect);
    this.lane = new QueryLane(context, connections);
    this.shared =
        new JdbcTicket.Shared(context, commands, waiters, highestToken, onQueued, queries, lane);
    this.startTimers =
        () -> {
          if (!context.isAdminOnly()) {
            new Sweeper(context, connections, commands, dialect, highestToken).start();
          }
          connections.startCancellingOverdueWork(context);
          spare.startCancellingOverdueWork(context);
        };

    this.claims = new SqlClaims(context, dialect, commands, lane, queries);

    if (dialect.isDurable(connection)) {
      lasting.add(Guarantee.SURVIVES_RESTART);
    }
    if (listens) {
      lasting.add(Guarantee.WAKES_WAITERS);
    }

    if (context.isAdminOnly()) {
      // An operator may have rights to some tables only, and to no routine.
      if (dialect
          .missing(connection, 1)
          .containsAll(List.of("latchkey_request", "latchkey_fence"))) {
        throw StoreRefusedException.notSetUp("Latchkey's tables");
      }
      return;
    }
    schema.ensure(connection, Schema.Part.LOCKS);
    // Changes no token, but shows that this user can write to the tables.
    commands.run(connection, context.namespace(), List.of(Command.floor(0)));
    highestToken.measure(connection);
  }

  /** Starts the work in the background, and returns this store. */
  public LockStore start() {
    startTimers.run();
    return this;
  }

  @Override
  public Ticket ticket(Request request) {
    return new JdbcTicket(shared, request);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return claims.take(name, id, keep, "");
  }

  @Override
  public Optional<ClaimStore> claims() {
    return Optional.of(claims);
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return lane.run(connection -> queries.inspect(connection, name, maxWaiters));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return lane.run(connection -> queries.list(connection, "latchkey_request", prefix, cursor));
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return ID.matcher(holderId).matches()
        ? ask(Command.of(Command.Kind.REVOKE, name, holderId, 0))
        : CompletableFuture.completedFuture(false);
  }

  @Override
  public CompletionStage<OptionalLong> fenceToken(String resource) {
    return lane.run(
        connection -> FenceTable.of(connection).recorded(connection, resource.getBytes(UTF_8)));
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return lane.run(highestToken::measure);
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    highestToken.saw(floor);
    return commands.submit(Command.floor(floor)).thenRun(() -> {});
  }

  @Override
  public CompletionStage<Boolean> purge() {
    return lane.run(
        connection -> {
          claims.purgeNotes(connection);
          return queries.purge(connection);
        });
  }

  @Override
  public CompletionStage<Optional<String>> serverVersion() {
    return lane.run(Sql::serverVersion).thenApply(Optional::of);
  }

  @Override
  public Set<Guarantee> guarantees() {
    Set<Guarantee> present = EnumSet.copyOf(lasting);
    if (!highestToken.isAheadOfClock()) {
      present.add(Guarantee.TOKENS_SURVIVE_DATA_LOSS);
    }
    return Collections.unmodifiableSet(present);
  }

  @Override
  public void close() {
    closeConnections.run();
  }

  private CompletionStage<Boolean> ask(Command command) {
    return commands.submit(command).thenApply(answer -> answer.value() > 0);
  }
}
