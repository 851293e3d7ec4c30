package dev.latchkey.mongodb;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.nor;
import static com.mongodb.client.model.Filters.regex;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.mongodb.ErrorCategory;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoWriteException;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.ServerCursor;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.Sorts;
import com.mongodb.client.model.Updates;
import com.mongodb.connection.ServerDescription;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * The commands that one client sends, each of which blocks. They set every option that safety
 * depends on, whatever the client's and the server's defaults are.
 *
 * <p>A primary that has been deposed may not know it, and answers from its past. It cannot get a
 * majority for a new entry in its log, so only an answer that comes with such an entry proves
 * anything: a write that changed a document, or a linearizable read, for which the server logs an
 * empty entry. A write whose condition fails logs none, and so proves only that it wrote nothing.
 */
final class Commands {
  private static final String KEY = "_id";
  private static final String VERSION = "version";
  private static final String TEXT = "text";

  /** How long the server holds a request for changes. Closing may have to wait this long. */
  private static final long AWAIT_MILLIS = 250;

  private final MongoClient client;
  private final Duration timeout;
  private final MongoDatabase database;
  private final MongoCollection<BsonDocument> records;
  private final MongoCollection<BsonDocument> linearizable;
  private final MongoCollection<BsonDocument> onLoneServer;

  Commands(MongoClient client, Options options, Duration timeout) {
    this.client = client;
    this.timeout = timeout;
    this.database =
        client
            .getDatabase(options.database())
            .withCodecRegistry(MongoClientSettings.getDefaultCodecRegistry())
            .withReadPreference(ReadPreference.primary())
            .withReadConcern(ReadConcern.DEFAULT)
            .withWriteConcern(WriteConcern.MAJORITY.withJournal(true))
            .withTimeout(timeout.toMillis(), MILLISECONDS);
    this.records = database.getCollection(options.collection(), BsonDocument.class);
    this.linearizable = records.withReadConcern(ReadConcern.LINEARIZABLE);
    // Asked for a majority, a lone server starts to flush its journal and answers without waiting.
    this.onLoneServer = records.withWriteConcern(WriteConcern.W1.withJournal(true));
  }

  MongoClient client() {
    return client;
  }

  Hello hello() {
    return Hello.of(
        database.runCommand(new BsonDocument("hello", new BsonInt32(1)), BsonDocument.class),
        client.getClusterDescription().getConnectionMode());
  }

  /** Needs no privilege. */
  String version() {
    return database
        .runCommand(new BsonDocument("buildInfo", new BsonInt32(1)))
        .getString("version");
  }

  /** Returns what the driver knows already. Sends nothing. */
  boolean seesLoneServer() {
    return client.getClusterDescription().getServerDescriptions().stream()
        .anyMatch(ServerDescription::isStandAlone);
  }

  boolean hasCollection() {
    Bson named = eq("name", records.getNamespace().getCollectionName());
    // With this option, a user who has rights on one collection only may ask too.
    return database.listCollectionNames().authorizedCollections(true).filter(named).first() != null;
  }

  Optional<StoredRecord> read(String key, Hello server) {
    if (!server.replicated()) {
      return readByUpdate(onLoneServer, key);
    }
    // A linearizable read does not flush the journal, so without secondaries it waits 100 ms for
    // the
    // server's timer. A primary that nobody could have deposed needs no such proof. That it was so
    // before the read and after it shows that the set did not grow and fail over in between.
    String term = server.unrivalledTerm();
    if (term != null) {
      Optional<StoredRecord> found = readByUpdate(records, key);
      if (term.equals(hello().unrivalledTerm())) {
        return found;
      }
    }
    return Optional.ofNullable(linearizable.find(eq(KEY, key)).first()).map(Commands::stored);
  }

  boolean write(StoredRecord next, @Nullable String expected, boolean replicated) {
    MongoCollection<BsonDocument> target = replicated ? records : onLoneServer;
    BsonDocument document =
        new BsonDocument(KEY, new BsonString(next.key()))
            .append(VERSION, new BsonString(next.version()))
            .append(TEXT, new BsonString(next.text()));
    if (expected != null) {
      return target.replaceOne(at(next.key(), expected), document).getMatchedCount() == 1;
    }
    try {
      target.insertOne(document);
      return true;
    } catch (MongoWriteException e) {
      if (e.getError().getCategory() != ErrorCategory.DUPLICATE_KEY) {
        throw e;
      }
      return false;
    }
  }

  boolean delete(String key, String expected, boolean replicated) {
    return (replicated ? records : onLoneServer).deleteOne(at(key, expected)).getDeletedCount()
        == 1;
  }

  // No character of a key means anything in a pattern.
  List<StoredRecord> list(String prefix, String after, int limit, boolean replicated) {
    return (replicated ? linearizable : records)
        .find(and(regex(KEY, "^" + prefix), gt(KEY, after)))
        .sort(Sorts.ascending(KEY))
        .limit(limit)
        .map(Commands::stored)
        .into(new ArrayList<>());
  }

  /** Opens a stream of the keys that change, but for the writes of versions with a prefix. */
  MongoCursor<BsonDocument> changes(String keyPrefix, String ownVersionPrefix) {
    Bson wanted =
        and(
            regex("documentKey._id", "^" + keyPrefix),
            nor(regex("fullDocument.version", "^" + ownVersionPrefix)));
    return records
        .watch(
            List.of(
                Aggregates.match(wanted), Aggregates.project(Projections.include("documentKey"))))
        .maxAwaitTime(Math.min(AWAIT_MILLIS, timeout.toMillis() / 2), MILLISECONDS)
        .withDocumentClass(BsonDocument.class)
        .cursor();
  }

  // The driver's own close() counts its timeout from when the stream was opened. After that it
  // sends nothing, and the server keeps the cursor for as long as the pooled session is in use.
  void close(MongoCursor<BsonDocument> changes) {
    try (changes) {
      ServerCursor cursor = changes.getServerCursor();
      if (cursor != null) {
        database.runCommand(
            new Document("killCursors", records.getNamespace().getCollectionName())
                .append("cursors", List.of(cursor.getId())));
      }
    }
  }

  // A plain read shows writes that a crash would undo. An update that changes nothing is answered
  // once all that it has seen meets the write concern.
  private static Optional<StoredRecord> readByUpdate(
      MongoCollection<BsonDocument> collection, String key) {
    return Optional.ofNullable(
            collection.findOneAndUpdate(eq(KEY, key), Updates.setOnInsert(VERSION, "")))
        .map(Commands::stored);
  }

  private static Bson at(String key, String version) {
    return and(eq(KEY, key), eq(VERSION, version));
  }

  private static StoredRecord stored(BsonDocument document) {
    String key = document.getString(KEY).getValue();
    if (!document.isString(VERSION) || !document.isString(TEXT)) {
      throw new StoreRefusedException("The document " + key + " is not one of Latchkey's", null);
    }
    return StoredRecord.of(
        key, document.getString(VERSION).getValue(), document.getString(TEXT).getValue());
  }
}
