package dev.latchkey.mongodb;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import dev.latchkey.servers.MongoServer;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.Document;

/** Gives each test a database of its own, on a replica set of one member that all share. */
abstract class OnOneMember extends WithClients {
  /** It is killed when the JVM ends. */
  static final MongoServer SERVER =
      new MongoServer().withReplication().withPassword(Fixtures.PASSWORD).start();

  private static final AtomicInteger DATABASES = new AtomicInteger();

  final String database = "shop" + DATABASES.incrementAndGet();

  /** Returns a URL of the database, with all rights. More options may be appended. */
  final String url() {
    return SERVER.url().replaceFirst("/latchkey$", "/" + database) + "?authSource=latchkey";
  }

  final MongoCollection<Document> collection(String name) {
    MongoClient operator = closing(MongoClients.create(SERVER.url()));
    return operator.getDatabase(database).getCollection(name);
  }
}
