package dev.latchkey.jdbc.internal.store;

import dev.latchkey.jdbc.internal.dialect.Batch;
import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Schema;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.StoreContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Sends commands to the database, together when they come together.
 *
 * <p>Releases, renewals and all else each have a <i>lane</i>, which has one batch in flight. So a
 * release, which PostgreSQL does not sync, never queues behind a grant that waits for the disk, and
 * batches are mostly of one kind, which it applies in bulk. More lanes would only make smaller
 * batches.
 */
final class CommandSender {
  private static final CompletableFuture<Void> DONE = CompletableFuture.allOf();

  /**
   * What the database said to a command.
   *
   * @param sentNanos when its batch left, so that a wait for a lane uses up no part of a lease
   */
  record Answer(long value, long sentNanos) {}

  private record Call(Command command, long submittedNanos, CompletableFuture<Answer> answer) {
    int bucket() {
      return command.bucket();
    }
  }

  private record Exchange(List<Call> sent, long sentNanos, Batch.Reply reply) {}

  /** A way to get an exchange made. */
  private interface Route extends Function<List<Call>, CompletableFuture<Exchange>> {}

  private final StoreContext context;
  private final ConnectionWorkers connections;
  private final Dialect dialect;
  private final Schema schema;
  private final Waiters waiters;
  private final HedgedRenewals hedgedRenewals;
  private final Batcher<Call, Boolean> others;
  private final Batcher<Call, Boolean> releases;
  private final Batcher<Call, Boolean> renewals;

  /**
   * The buckets that may have failed a batch, each with the end of its last call. Until one
   * succeeds, they go one at a time, so that a stuck bucket takes up one connection and no lane.
   */
  private final Map<Integer, CompletableFuture<Void>> suspects = new ConcurrentHashMap<>();

  /** The renewals that still wait for their lane. */
  private final Map<Command, Call> waitingRenewals = new ConcurrentHashMap<>();

  CommandSender(
      StoreContext context,
      ConnectionWorkers connections,
      ConnectionWorkers spare,
      Dialect dialect,
      Schema schema,
      Waiters waiters) {
    this.context = context;
    this.connections = connections;
    this.dialect = dialect;
    this.schema = schema;
    this.waiters = waiters;
    this.hedgedRenewals = new HedgedRenewals(context, connections, spare);
    this.others = newLane(this::exchangeOnce);
    this.releases = newLane(this::exchangeOnce);
    this.renewals = newLane(this::exchangeRenewals);
  }

  CompletionStage<Answer> submit(Command command) {
    return enqueue(command.kind() == Command.Kind.RELEASE ? releases : others, newCall(command));
  }

  /**
   * Sends a command by a lane that no crowd of waiters can hold up. A repeat of one that has not
   * left yet shares its answer, so that a backlog does not grow by itself.
   */
  CompletionStage<Answer> submitRenewal(Command command) {
    Call call = newCall(command);
    Call earlier = waitingRenewals.putIfAbsent(command, call);
    if (earlier != null) {
      return earlier.answer();
    }
    return enqueue(renewals, call)
        .whenComplete((answer, failure) -> waitingRenewals.remove(command, call));
  }

  /** Runs commands that are sorted by bucket, on this thread. */
  Batch.Reply run(Connection connection, String namespace, List<Command> commands)
      throws SQLException {
    Batch batch =
        new Batch(
            namespace,
            context.clientId(),
            TimeUnit.MICROSECONDS.convert(context.lease()),
            commands);
    try {
      return dialect.run(connection, batch);
    } catch (SQLException e) {
      if (!SqlErrors.concernsSchema(e)) {
        throw e;
      }
    }
    // The database has lost its data, or a part of the schema was dropped.
    schema.ensure(connection, Schema.Part.LOCKS);
    try {
      return dialect.run(connection, batch);
    } catch (SQLException e) {
      if (SqlErrors.concernsSchema(e)) {
        throw schema.unusable(e);
      }
      throw e;
    }
  }

  private Batcher<Call, Boolean> newLane(Route route) {
    return Batcher.create(
        context,
        Batch.MAX_SIZE,
        1,
        turns ->
            dispatch(route, turns.stream().map(Batcher.Call::input).toList())
                .thenRun(() -> turns.forEach(turn -> turn.complete(true))));
  }

  // A call has an answer of its own, since it may be set aside and outlast its turn in the lane.
  private Call newCall(Command command) {
    return new Call(command, context.nanoTime(), new CompletableFuture<>());
  }

  private static CompletionStage<Answer> enqueue(Batcher<Call, Boolean> lane, Call call) {
    lane.submit(call).exceptionally(call.answer()::completeExceptionally);
    return call.answer();
  }

  /** Sends what a lane has gathered. The lane is free when the stage ends. */
  private CompletableFuture<Void> dispatch(Route route, List<Call> calls) {
    calls.forEach(call -> waitingRenewals.remove(call.command(), call));
    Map<Boolean, List<Call>> bySuspicion =
        calls.stream()
            .collect(Collectors.partitioningBy(call -> suspects.containsKey(call.bucket())));
    byName(bySuspicion.getOrDefault(true, List.of())).forEach(this::sendAside);
    List<Call> batch = bySuspicion.getOrDefault(false, List.of());
    return batch.isEmpty()
        ? DONE
        : send(route, batch).exceptionallyCompose(failure -> recover(batch, failure));
  }

  private CompletableFuture<Void> send(Route route, List<Call> calls) {
    return route
        .apply(calls)
        .thenAccept(
            exchange -> {
              answer(exchange);
              if (exchange.sent().size() < calls.size()) {
                // Those that were sent keep their answers.
                fail(calls, new SQLTimeoutException("No connection became free in time"));
              }
            });
  }

  private CompletableFuture<Exchange> exchangeOnce(List<Call> calls) {
    return connections.submit(connection -> exchange(connection, calls));
  }

  // A batch locks its lowest bucket first and keeps it to the end, so that call is the probe.
  // A lone renewal is as cheap as a probe, and needs none.
  private CompletableFuture<Exchange> exchangeRenewals(List<Call> calls) {
    List<Call> probe =
        calls.size() == 1
            ? List.of()
            : List.of(Collections.min(calls, Comparator.comparingInt(Call::bucket)));
    return hedgedRenewals.submit(
        connection -> exchange(connection, calls), connection -> exchange(connection, probe));
  }

  // The engine withdraws an acquire after the store timeout. Sent later than that, it could come
  // after its own release, and block the name for a lease.
  private Exchange exchange(Connection connection, List<Call> calls) throws SQLException {
    long now = context.nanoTime();
    long timeoutNanos = context.storeTimeout().toNanos();
    List<Call> wanted =
        calls.stream()
            .filter(call -> now - call.submittedNanos() < timeoutNanos)
            .sorted(Comparator.comparingInt(Call::bucket))
            .toList();
    if (wanted.isEmpty()) {
      return new Exchange(wanted, now, new Batch.Reply(List.of(), List.of()));
    }
    List<Command> commands = wanted.stream().map(Call::command).toList();
    return new Exchange(wanted, now, run(connection, context.namespace(), commands));
  }

  private void answer(Exchange exchange) {
    for (int i = 0; i < exchange.sent().size(); i++) {
      Answer answer = new Answer(exchange.reply().answers().get(i), exchange.sentNanos());
      exchange.sent().get(i).answer().complete(answer);
    }
    exchange.reply().woken().forEach(waiters::wake);
  }

  /** Sends each name again by itself, if just one of them may have been at fault. */
  private CompletableFuture<Void> recover(List<Call> calls, Throwable failure) {
    if (SqlErrors.mayConcernOneName(failure)) {
      Collection<List<Call>> names = byName(calls);
      if (names.size() > 1) {
        names.forEach(this::sendAside);
        return DONE;
      }
      suspects.putIfAbsent(calls.get(0).bucket(), DONE);
    }
    fail(calls, failure);
    return DONE;
  }

  /** Sends the calls of one name outside the lanes, after all else that is aside for its bucket. */
  private void sendAside(List<Call> calls) {
    int bucket = calls.get(0).bucket();
    CompletableFuture<Void> ended = new CompletableFuture<>();
    Objects.requireNonNullElse(suspects.put(bucket, ended), DONE)
        .thenCompose(turn -> send(this::exchangeOnce, calls))
        .whenComplete(
            (sent, failure) -> {
              if (failure == null) {
                suspects.remove(bucket);
              } else {
                fail(calls, failure);
              }
              ended.complete(null);
            });
  }

  private static Collection<List<Call>> byName(List<Call> calls) {
    return calls.stream().collect(Collectors.groupingBy(call -> call.command().name())).values();
  }

  private static void fail(List<Call> calls, Throwable failure) {
    Throwable reported = SqlErrors.sorted(failure);
    calls.forEach(call -> call.answer().completeExceptionally(reported));
  }
}
