package dev.latchkey.consul;

import dev.latchkey.servers.ConsulCluster;
import dev.latchkey.spi.PathNames;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import java.time.Duration;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class ConsulTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    ConsulCluster cluster = new ConsulCluster().withPassword("kit-s3cret");
    Operator operator = new Operator(cluster.nodes().get(0));
    return ServerFixtures.ofEnsemble(cluster)
        // A lease for the lock delay, whose end a waiter finds by its check each second.
        .withSlack(Duration.ofSeconds(4))
        .withLongestClaim(Duration.ofHours(48))
        .withDeletion(
            (namespace, name) -> operator.deleteAll(namespace + "/" + PathNames.encode(name) + "/"))
        .withEntryCount(namespace -> operator.keys(namespace + "/").size());
  }
}
