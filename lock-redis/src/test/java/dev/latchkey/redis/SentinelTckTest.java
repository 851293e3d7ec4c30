package dev.latchkey.redis;

import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import java.util.List;

class SentinelTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    var deployment = new RedisSentinelDeployment();
    return Fixtures.withRawAccess(
        ServerFixtures.ofSentinel(deployment),
        key -> List.of(deployment.master()),
        () -> List.of(deployment.master()));
  }
}
