package dev.latchkey.zookeeper;

import dev.latchkey.servers.ZooKeeperEnsemble;
import dev.latchkey.spi.PathNames;
import dev.latchkey.tck.Disruption;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("Some checks count this JVM's threads")
class ZooKeeperTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    ZooKeeperEnsemble ensemble = new ZooKeeperEnsemble();
    StoreFixture fixture = ServerFixtures.ofEnsemble(ensemble);
    Operator operator = new Operator(ensemble.url().replace("zookeeper://", ""));
    return fixture
        .withPlannedFailover(Disruption.of(ensemble::stopLeader, ensemble::start))
        .withDeletion(
            (namespace, name) -> operator.delete("/" + namespace + "/" + PathNames.encode(name)))
        .withEntryCount(
            namespace -> operator.below("/" + namespace).size() + watches(ensemble, namespace))
        .onClose(operator::close);
  }

  private static long watches(ZooKeeperEnsemble ensemble, String namespace) {
    return ensemble.nodes().stream()
        .flatMap(node -> node.command("wchp").lines())
        .filter(line -> line.startsWith("/" + namespace + "/"))
        .count();
  }
}
