package dev.latchkey.jdbc;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One client's use of a database. The rules of the queue are in the stored procedures. */
final class JdbcLockStore implements LockStore {
  /** One for each lane of commands, one for queries and sweeps, and one for LISTEN. */
  static final int CONNECTIONS = Commands.LANES + 2;

  private static final Pattern REQUEST_ID = Pattern.compile("[!-~]{1,64}");

  /** Longer than anyone waits, and short enough to add to the clock. */
  private static final long LONGEST_KEEP_MICROS = Long.MAX_VALUE / 2;

  private final StoreContext context;
  private final Source source;
  private final Connections connections;
  private final Connections spare;
  private final Commands commands;
  private final Queries queries;
  private final JdbcTicket.Shared shared;
  private final Sweeper sweeper;
  private final TokenLead lead;

  /** The guarantees that follow from settings, and so last as long as the client. */
  private final Set<Guarantee> lasting = EnumSet.of(Guarantee.NO_EVICTION);

  /** Queries take turns, so that a flood of them leaves the other connections alone. */
  private final Batcher<Supplier<CompletionStage<?>>, Boolean> queryLane;

  /** Opens a store. If that fails, it closes the source. */
  static LockStore open(StoreContext context, Source source) {
    Connections connections = new Connections(source.pool(), CONNECTIONS, context.storeTimeout());
    Connections spare = new Connections(source.spare(), 1, context.storeTimeout());
    try {
      JdbcLockStore store =
          connections.await(
              source.name(),
              context.connectTimeout(),
              connection -> new JdbcLockStore(context, source, connections, spare, connection));
      store.sweeper.start();
      store.keepCancellingOverdueCalls();
      return store;
    } catch (RuntimeException e) {
      close(source, connections, spare);
      throw e;
    }
  }

  private JdbcLockStore(
      StoreContext context,
      Source source,
      Connections connections,
      Connections spare,
      Connection connection)
      throws SQLException {
    Dialect dialect = Dialect.of(connection, source.isOwn());
    Waiters waiters = new Waiters(context);
    boolean listens = source.mayListen() && dialect.canListen(connection);
    Runnable onQueued =
        listens ? new PostgresListener(context, connections, waiters)::demand : () -> {};
    this.context = context;
    this.source = source;
    this.connections = connections;
    this.spare = spare;
    this.lead = new TokenLead(context, dialect);
    this.commands = new Commands(context, connections, spare, dialect, waiters);
    this.queries = new Queries(context.namespace(), dialect);
    this.shared = new JdbcTicket.Shared(context, commands, waiters, lead, onQueued);
    this.sweeper = new Sweeper(context, connections, commands, dialect, lead);
    this.queryLane =
        Batcher.create(
            context,
            1,
            1,
            turn -> turn.get(0).input().get().thenRun(() -> turn.get(0).complete(true)));

    if (dialect.isDurable(connection)) {
      lasting.add(Guarantee.SURVIVES_RESTART);
    }
    if (listens) {
      lasting.add(Guarantee.WAKES_WAITERS);
    }

    Schema.ensure(connection, dialect);
    // Changes no token, but shows that this user can write to the tables.
    commands.run(connection, context.namespace(), List.of(Command.floor(0)));
    lead.measure(connection);
  }

  @Override
  public Ticket ticket(Request request) {
    return new JdbcTicket(shared, request);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    long keepMicros = Math.min(TimeUnit.MICROSECONDS.convert(keep), LONGEST_KEEP_MICROS) + 1;
    return ask(Command.of(Command.Kind.CLAIM, name, id, keepMicros));
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return query(connection -> queries.inspect(connection, name, maxWaiters));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return query(connection -> queries.list(connection, prefix, cursor));
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return REQUEST_ID.matcher(holderId).matches()
        ? ask(Command.of(Command.Kind.REVOKE, name, holderId, 0))
        : CompletableFuture.completedFuture(false);
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return query(lead::measure);
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    lead.saw(floor);
    return commands.submit(Command.floor(floor)).thenRun(() -> {});
  }

  @Override
  public CompletionStage<Boolean> purge() {
    return query(queries::purge);
  }

  @Override
  public Set<Guarantee> guarantees() {
    Set<Guarantee> present = EnumSet.copyOf(lasting);
    if (!lead.isAhead()) {
      present.add(Guarantee.TOKENS_SURVIVE_DATA_LOSS);
    }
    return Collections.unmodifiableSet(present);
  }

  @Override
  public void close() {
    close(source, connections, spare);
  }

  private static void close(Source source, Connections connections, Connections spare) {
    connections.close();
    spare.close();
    source.close().run();
  }

  // One timer for all calls, since one for each would slow every uncontended lock.
  private void keepCancellingOverdueCalls() {
    connections.cancelOverdue();
    spare.cancelOverdue();
    context.schedule(Loan.CANCEL_GRACE.dividedBy(2), this::keepCancellingOverdueCalls);
  }

  private CompletionStage<Boolean> ask(Command command) {
    return commands.submit(command).thenApply(answer -> answer.value() > 0);
  }

  private <T> CompletionStage<T> query(Connections.Work<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    return queryLane
        .submit(() -> connections.submit(work).thenAccept(result::complete))
        .thenCompose(done -> result);
  }
}
