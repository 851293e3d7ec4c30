package dev.latchkey.redis;

import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import java.util.List;

class ClusterTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    var cluster = new RedisClusterDeployment();
    return Fixtures.withRawAccess(
        ServerFixtures.ofCluster(cluster), key -> List.of(cluster.masterOf(key)), cluster::masters);
  }
}
