package dev.latchkey.mongodb;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.regex;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.tck.StoreFixture;
import java.time.Duration;
import org.bson.Document;

/** What the fixtures of all deployments have in common. */
final class Fixtures {
  static final String PASSWORD = "made-up-s3cret";

  private Fixtures() {}

  static StoreFixture complete(StoreFixture fixture) {
    MongoClient operator = MongoClients.create(fixture.url());
    MongoCollection<Document> records = operator.getDatabase("latchkey").getCollection("latchkey");
    return fixture
        // The clock margin, and a poll.
        .withSlack(Duration.ofMillis(1500))
        .withParallelism(6)
        .withDeletion(
            (namespace, name) -> records.deleteOne(eq(RecordLocks.keyOf(namespace, name))))
        .withEntryCount(
            namespace ->
                records.countDocuments(regex("_id", "^" + RecordLocks.prefixOf(namespace))))
        .onClose(operator::close);
  }
}
