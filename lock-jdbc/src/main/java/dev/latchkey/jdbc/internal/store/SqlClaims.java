package dev.latchkey.jdbc.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.jdbc.internal.dialect.Batch;
import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreContext.Scheduled;
import dev.latchkey.spi.StoredClaim;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Claims, each a row of {@code latchkey_claim}.
 *
 * <p>That table has no room for a description, and a version 1 schema may not be altered. So the
 * winner adds a <i>note</i>: a row of {@code latchkey_request} with the claim's id, in a namespace
 * that no client can have. Clients of every version sweep it away as an expired request. A claim
 * stands without its note, and then its claimant is unknown.
 */
final class SqlClaims implements ClaimStore {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");
  private static final String NOTES = "'/claims'";

  /** Longer than anyone waits, and short enough to add to the clock. */
  private static final long LONGEST_KEEP_MICROS = Long.MAX_VALUE / 2;

  private record Note(String id, long keepMicros, String description) {}

  private final StoreContext context;
  private final Dialect dialect;
  private final CommandSender commands;
  private final QueryLane lane;
  private final AdminQueries queries;
  private final Batcher<Note, Boolean> notes;

  SqlClaims(
      StoreContext context,
      Dialect dialect,
      CommandSender commands,
      QueryLane lane,
      AdminQueries queries) {
    this.context = context;
    this.dialect = dialect;
    this.commands = commands;
    this.lane = lane;
    this.queries = queries;
    this.notes = Batcher.create(context, Batch.MAX_SIZE, 1, this::send);
  }

  @Override
  public CompletionStage<Boolean> take(String name, String id, Duration keep, String description) {
    long keepMicros = Math.min(TimeUnit.MICROSECONDS.convert(keep), LONGEST_KEEP_MICROS) + 1;
    return commands
        .submit(Command.of(Command.Kind.CLAIM, name, id, keepMicros))
        .thenCompose(
            answer ->
                answer.value() > 0 && !description.isEmpty()
                    ? winWith(new Note(id, keepMicros, description))
                    : completedFuture(answer.value() > 0));
  }

  @Override
  public CompletionStage<Optional<StoredClaim>> inspect(String name) {
    String query =
        """
        SELECT c.id, r.description, c.expires_at - %1$s
        FROM latchkey_claim c LEFT JOIN latchkey_request r ON r.id = c.id AND r.namespace = %3$s
        WHERE c.namespace = %2$s AND c.name = ? AND c.expires_at > %1$s
        """
            .formatted(dialect.clock(), dialect.maybeEmpty(), NOTES);
    return lane.run(
        connection ->
            Sql.all(
                    connection,
                    dialect.withShortWait(query),
                    SqlClaims::read,
                    context.namespace(),
                    name.getBytes(UTF_8))
                .stream()
                .findAny());
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return lane.run(connection -> queries.list(connection, "latchkey_claim", prefix, cursor));
  }

  @Override
  public CompletionStage<Boolean> clear(String name, String id) {
    if (!JdbcLockStore.ID.matcher(id).matches()) {
      return completedFuture(false);
    }
    // The sum keeps the planner off the expiry index.
    String delete =
        "DELETE FROM latchkey_claim WHERE namespace = %s AND name = ? AND id = ? AND expires_at + 0 > %s"
            .formatted(dialect.maybeEmpty(), dialect.clock());
    return lane.run(
        connection -> {
          byte[] key = name.getBytes(UTF_8);
          boolean cleared =
              Sql.update(connection, dialect.withShortWait(delete), context.namespace(), key, id)
                  > 0;
          if (cleared) {
            deleteNotes(connection, "id = ?", id);
          }
          return cleared;
        });
  }

  /** Deletes the notes of the namespace, whose names are its own, a slash and the id. */
  void purgeNotes(Connection connection) throws SQLException {
    deleteNotes(connection, "name > ? AND name < ?", noteName(""), noteName("\u007f"));
  }

  /** Waits for the note, since the process may be about to exit, but never loses the win to it. */
  private CompletionStage<Boolean> winWith(Note note) {
    CompletableFuture<Boolean> won = new CompletableFuture<>();
    Scheduled enough =
        context.schedule(context.storeTimeout().dividedBy(4), () -> won.complete(true));
    notes
        .submit(note)
        .whenComplete(
            (written, failure) -> {
              if (failure != null) {
                LOG.log(System.Logger.Level.DEBUG, "A claim will not say who took it", failure);
              }
              enough.cancel();
              won.complete(true);
            });
    return won;
  }

  private CompletionStage<?> send(List<Batcher.Call<Note, Boolean>> batch) {
    String row = "(?, %s, ?, false, 1, 1, %s + ?, ?)".formatted(NOTES, dialect.clock());
    String insert =
        "INSERT INTO latchkey_request VALUES "
            + String.join(", ", Collections.nCopies(batch.size(), row))
            + dialect.unlessIdExists();
    Object[] values =
        batch.stream()
            .map(Batcher.Call::input)
            .flatMap(
                note ->
                    Stream.<Object>of(
                        note.id, noteName(note.id), note.keepMicros, note.description))
            .toArray();
    return lane.run(connection -> Sql.update(connection, dialect.withShortWait(insert), values))
        .thenRun(() -> batch.forEach(call -> call.complete(true)));
  }

  private void deleteNotes(Connection connection, String condition, Object... values)
      throws SQLException {
    String delete = "DELETE FROM latchkey_request WHERE namespace = " + NOTES + " AND " + condition;
    Sql.update(connection, dialect.withShortWait(delete), values);
  }

  private byte[] noteName(String id) {
    return (context.namespace() + "/" + id).getBytes(UTF_8);
  }

  private static StoredClaim read(ResultSet row) throws SQLException {
    return StoredClaim.of(row.getString(1), Objects.requireNonNullElse(row.getString(2), ""))
        .withTimeLeft(Duration.of(row.getLong(3), ChronoUnit.MICROS));
  }
}
