package dev.latchkey.etcd;

import dev.latchkey.servers.EtcdCluster;
import dev.latchkey.servers.EtcdServer;
import dev.latchkey.spi.PathNames;
import dev.latchkey.tck.Disruption;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import java.time.Duration;

class EtcdTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    EtcdCluster cluster = new EtcdCluster();
    StoreFixture fixture = ServerFixtures.ofEnsemble(cluster);
    Operator operator =
        new Operator(cluster.nodes().stream().map(EtcdServer::endpoint).toArray(String[]::new));
    return fixture
        // The lease is asked for a second longer, and etcd looks for expired ones twice a second.
        .withSlack(Duration.ofSeconds(2))
        .withPlannedFailover(Disruption.of(cluster::moveLeader, cluster::start))
        .withDeletion(
            (namespace, name) -> operator.delete(namespace + "/" + PathNames.encode(name) + "/"))
        .withEntryCount(namespace -> operator.keys(namespace + "/").size())
        .onClose(operator::close);
  }
}
