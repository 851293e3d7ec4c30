package dev.latchkey.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.servers.SingleServer;
import dev.latchkey.servers.TestServer;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;

final class Fixtures {
  private Fixtures() {}

  static StoreFixture of(Product product, TestServer server) {
    Database database = new Database(product, server.url());
    return ServerFixtures.of(server)
        .withDeletion(
            (namespace, name) ->
                database.execute(
                    "DELETE FROM latchkey_request WHERE namespace = ? AND name = ?",
                    namespace,
                    name.getBytes(UTF_8)))
        .withEntryCount(database::entries);
  }

  /** Starts a server that demands a password, and whose time zone is not its clients'. */
  static StoreFixture portable(SingleServer<?> server) {
    server.withPassword("s3cret").withArguments("-Duser.timezone=Asia/Kathmandu");
    Database database = new Database(null, server.url());
    return ServerFixtures.of(server)
        .withDeletion(
            (namespace, name) ->
                database.execute(
                    "DELETE FROM latchkey_record WHERE record_key = ?",
                    RecordLocks.keyOf(namespace, name)))
        .withEntryCount(
            namespace ->
                database.number(
                    "SELECT COUNT(*) FROM latchkey_record WHERE record_key LIKE ?",
                    RecordLocks.prefixOf(namespace) + "%"));
  }
}
