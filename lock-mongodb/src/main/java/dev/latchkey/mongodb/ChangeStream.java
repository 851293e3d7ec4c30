package dev.latchkey.mongodb;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.client.MongoCursor;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.record.DriverThreads;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.bson.BsonDocument;

/**
 * Reports changed keys while the client has waiters. The server checks every write against every
 * open stream, so a client that waits for nothing has none. After an error, the next waiter to poll
 * opens another.
 */
final class ChangeStream {
  /** How long the stream outlasts the last waiter, in case another comes. */
  private static final long LINGER_NANOS = SECONDS.toNanos(5);

  private final Supplier<Commands> commands;
  private final Function<Commands, MongoCursor<BsonDocument>> opener;
  private final Consumer<String> changed;
  private final DriverThreads threads;
  private final StoreContext context;
  private CompletableFuture<?> opened = CompletableFuture.completedFuture(true);
  private CompletableFuture<?> ended = opened;
  private volatile long awaitedAt;

  ChangeStream(
      Supplier<Commands> commands,
      Function<Commands, MongoCursor<BsonDocument>> opener,
      Consumer<String> changed,
      DriverThreads threads,
      StoreContext context) {
    this.commands = commands;
    this.opener = opener;
    this.changed = changed;
    this.threads = threads;
    this.context = context;
  }

  void awaiting(String key) {
    awaitedAt = context.nanoTime();
    if (ended.isDone()) {
      CompletableFuture<Boolean> opening = new CompletableFuture<>();
      opened = opening;
      ended = threads.call(() -> follow(opening)).toCompletableFuture();
    }
    // A waiter reads the record, its holder releases, and only then does the stream begin.
    if (!opened.isDone()) {
      opened.thenRun(() -> changed.accept(key));
    }
  }

  private boolean follow(CompletableFuture<Boolean> opening) {
    Commands mongo = commands.get();
    MongoCursor<BsonDocument> events = opener.apply(mongo);
    try {
      opening.complete(true);
      while (context.nanoTime() - awaitedAt < LINGER_NANOS
          && !Thread.currentThread().isInterrupted()
          && events.getServerCursor() != null) {
        BsonDocument event = events.tryNext();
        if (event != null && event.isDocument("documentKey")) {
          changed.accept(event.getDocument("documentKey").getString("_id").getValue());
        }
      }
      return true;
    } finally {
      // An interrupted thread would send nothing, and the server would keep its cursor.
      Thread.interrupted();
      mongo.close(events);
    }
  }
}
