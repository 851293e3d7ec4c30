package dev.latchkey.mongodb;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import dev.latchkey.Guarantee;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.record.DriverThreads;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A document for each record, and a command for each call. */
final class MongoRecords implements RecordStore {
  private static final int PAGE = 100;

  private final ClientSource source;
  private final Options options;
  private final StoreContext context;
  private final DriverThreads threads;
  private final String versionPrefix = UUID.randomUUID() + "-";
  private long writes;
  private @Nullable ChangeStream changes;
  private volatile Duration timeout;
  private volatile Commands commands;
  private volatile Hello server = new Hello(Instant.EPOCH, false, false, null);
  private volatile boolean mayWatch;

  private MongoRecords(ClientSource source, Options options, StoreContext context) {
    this.source = source;
    this.options = options;
    this.context = context;
    // One more for the change stream.
    this.threads = new DriverThreads("mongodb", Options.MAX_CALLS + 1, context);
    // The driver gives up first, since its error says why.
    this.timeout = context.connectTimeout().multipliedBy(9).dividedBy(10);
    this.commands = new Commands(source.client(), options, timeout);
  }

  static LockStore open(
      Supplier<ClientSource> source, Options options, StoreContext context, String address) {
    try {
      MongoClient.class.getMethod("getTimeout", TimeUnit.class);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("Latchkey needs mongodb-driver-sync 5.2 or later", e);
    }
    MongoRecords records = new MongoRecords(source.get(), options, context);
    LockStore locks = RecordLocks.open(records, context, address);
    records.timeout = context.storeTimeout();
    records.commands = new Commands(records.source.client(), options, records.timeout);
    return locks;
  }

  @Override
  public CompletionStage<Void> prepare() {
    return source
        .firstContact()
        .thenCompose(reached -> call(this::inspectServer))
        .thenAccept(watchable -> mayWatch = watchable);
  }

  @Override
  public CompletionStage<Optional<StoredRecord>> read(String key) {
    return call(mongo -> mongo.read(key, server));
  }

  @Override
  public CompletionStage<Optional<String>> write(
      String key, @Nullable String expected, String text) {
    StoredRecord next = StoredRecord.of(key, versionPrefix + ++writes, text);
    return call(
        mongo ->
            mongo.write(next, expected, server.replicated())
                ? Optional.of(next.version())
                : Optional.empty());
  }

  @Override
  public CompletionStage<Boolean> delete(String key, String expected) {
    return call(mongo -> mongo.delete(key, expected, server.replicated()));
  }

  @Override
  public CompletionStage<RecordPage> list(String prefix, @Nullable String cursor) {
    String after = Objects.requireNonNullElse(cursor, "");
    return call(
        mongo -> {
          List<StoredRecord> page = mongo.list(prefix, after, PAGE, server.replicated());
          return RecordPage.of(page, page.size() < PAGE ? null : page.get(PAGE - 1).key());
        });
  }

  // This also notices a lone server that has become a replica set, or a set that has grown.
  @Override
  public CompletionStage<Instant> time() {
    return call(
        mongo -> {
          Hello hello = mongo.hello();
          if (hello.replicated()) {
            server = hello;
          }
          return hello.time();
        });
  }

  @Override
  public RecordTraits traits() {
    Set<Guarantee> guarantees = EnumSet.of(Guarantee.SURVIVES_RESTART, Guarantee.NO_EVICTION);
    if (server.failsOver()) {
      guarantees.add(Guarantee.SURVIVES_FAILOVER);
    }
    if (mayWatch) {
      guarantees.add(Guarantee.WAKES_WAITERS);
    }
    return Options.traits(guarantees, options.clockMargin());
  }

  @Override
  public CompletionStage<Optional<String>> serverVersion() {
    return call(mongo -> Optional.of("MongoDB " + mongo.version()));
  }

  @Override
  public void watch(String prefix, Consumer<String> changed) {
    if (mayWatch) {
      changes =
          new ChangeStream(
              this::commands,
              mongo -> mongo.changes(prefix, versionPrefix),
              changed,
              threads,
              context);
    }
  }

  @Override
  public void awaiting(String key) {
    if (changes != null) {
      changes.awaiting(key);
    }
  }

  @Override
  public void close() {
    threads.close();
    source.close();
  }

  /** Returns whether there are change streams, and this user may open one. */
  private boolean inspectServer(Commands mongo) {
    server = mongo.hello();
    if (!options.create() && !mongo.hasCollection()) {
      throw new StoreRefusedException(
          ("The database %s has no collection %s that this user may see, and create=false."
                  + " Create it with db.createCollection(\"%2$s\")")
              .formatted(options.database(), options.collection()),
          null);
    }
    if (!server.replicated()) {
      return false;
    }
    try {
      mongo.changes(versionPrefix, versionPrefix).close();
      return true;
    } catch (MongoCommandException e) {
      // A login that fails is an error of another class.
      if (!Errors.isDenial(e)) {
        throw e;
      }
      return false;
    }
  }

  private <T> CompletionStage<T> call(Function<Commands, T> command) {
    return threads.call(
        () -> {
          for (boolean first = true; ; first = false) {
            Commands mongo = commands();
            try {
              requireStillReplicated(mongo);
              T answer = command.apply(mongo);
              requireStillReplicated(mongo);
              return answer;
            } catch (MongoException e) {
              if (!first || !source.recover(mongo.client(), e)) {
                throw Errors.translate(e);
              }
            }
          }
        });
  }

  // A client that is tied to one member follows it when it is restarted alone for maintenance, and
  // would renew holds on that private copy while the set grants them to others. The driver may find
  // out only as it connects for a command, so this is checked afterwards too.
  private void requireStillReplicated(Commands mongo) {
    if (server.replicated() && mongo.seesLoneServer()) {
      throw new IllegalStateException("the server has left its replica set");
    }
  }

  private Commands commands() {
    Commands last = commands;
    MongoClient client = source.client();
    if (!last.client().equals(client)) {
      last = new Commands(client, options, timeout);
      commands = last;
    }
    return last;
  }
}
