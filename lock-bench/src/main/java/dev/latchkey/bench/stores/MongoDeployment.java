package dev.latchkey.bench.stores;

import static com.mongodb.client.model.Filters.eq;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.latchkey.servers.MongoServer;
import java.util.List;
import java.util.function.Function;
import net.javacrumbs.shedlock.provider.mongo.MongoLockProvider;
import org.bson.Document;

/** A MongoDB replica set of one member, which syncs each write, with ShedLock as the peer. */
final class MongoDeployment extends Deployment {
  private static final String DATABASE = "latchkey";

  MongoDeployment() {
    super(List.of(new MongoServer().withReplication()));
  }

  @Override
  public String url(List<Integer> ports) {
    return "mongodb://" + addresses(ports) + "/" + DATABASE;
  }

  @Override
  public long entryCount() {
    try (MongoClient client = MongoClients.create(url(ports()))) {
      return client.getDatabase(DATABASE).getCollection("latchkey").countDocuments();
    }
  }

  @Override
  List<Contender> others() {
    return List.of(
        Contender.peer("shedlock", "ShedLock", connected(MongoDeployment::shedLock)),
        Contender.floor("`insertOne`, `deleteOne`", connected(MongoDeployment::floor)));
  }

  private Contender.Connector connected(Function<MongoDatabase, Function<String, Mutex>> library) {
    return ports -> {
      MongoClient client = MongoClients.create(url(ports));
      return new Connected(library.apply(client.getDatabase(DATABASE)), client::close);
    };
  }

  private static Function<String, Mutex> shedLock(MongoDatabase database) {
    var provider = new MongoLockProvider(database);
    return name -> JdbcPeers.polling(provider, name);
  }

  private static Function<String, Mutex> floor(MongoDatabase database) {
    MongoCollection<Document> names =
        database.getCollection("floor").withWriteConcern(WriteConcern.MAJORITY);
    return name ->
        Mutex.of(() -> names.insertOne(new Document("_id", name)), () -> names.deleteOne(eq(name)));
  }
}
