package dev.latchkey.dynamodb;

import dev.latchkey.servers.DynaliteServer;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import java.time.Duration;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It counts the JVM's threads")
class DynamoDbTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    DynaliteServer server = new DynaliteServer();
    Operator operator = new Operator(server);
    // The emulator has one clock, so the margin need only cover its caching of the Date header.
    return ServerFixtures.of(server.url() + "&clockMargin=250ms", server)
        // Two ticks of that header, the margin, and polling.
        .withSlack(Duration.ofSeconds(3))
        .withParallelism(6)
        .withDeletion(
            (namespace, name) -> operator.delete("latchkey", RecordLocks.keyOf(namespace, name)))
        .withEntryCount(
            namespace -> operator.items("latchkey", RecordLocks.prefixOf(namespace)).size())
        .onClose(operator::close);
  }
}
