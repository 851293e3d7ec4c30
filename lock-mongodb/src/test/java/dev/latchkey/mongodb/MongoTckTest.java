package dev.latchkey.mongodb;

import dev.latchkey.servers.MongoReplicaSet;
import dev.latchkey.servers.MongoServer;
import dev.latchkey.tck.Disruption;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * The whole kit, on a replica set of one member: it is used as any set is, and a proxy can stand in
 * front of it. {@code -Dmongodb=lone} runs it on a lone server, and {@code -Dmongodb=three} on
 * three members.
 */
@Isolated("It counts the JVM's threads")
class MongoTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    return Fixtures.complete(
        switch (System.getProperty("mongodb", "one")) {
          case "one" -> ServerFixtures.of(server().withReplication());
          case "lone" -> ServerFixtures.of(server());
          case "three" -> threeMembers(new MongoReplicaSet().withPassword(Fixtures.PASSWORD));
          default -> throw new IllegalArgumentException("Set mongodb to lone, one or three");
        });
  }

  static StoreFixture threeMembers(MongoReplicaSet set) {
    return ServerFixtures.ofEnsemble(set)
        .withPlannedFailover(Disruption.of(set::stepDown, set::start));
  }

  private static MongoServer server() {
    return new MongoServer().withPassword(Fixtures.PASSWORD);
  }
}
