package dev.latchkey.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.Test;

class EtcdClusterTest {
  @Test
  void demandsAPasswordOnEveryMemberAndMovesItsLeader() {
    try (EtcdCluster cluster = new EtcdCluster().withPassword("s3cret/pa:ss").start()) {
      for (EtcdServer member : cluster.nodes()) {
        assertThatIOException().isThrownBy(() -> member.http("/v3/kv/range", "{\"key\":\"YQ==\"}"));
      }
      EtcdServer old = cluster.leader();

      cluster.moveLeader();

      assertThat(cluster.leader()).isNotEqualTo(old);
    }
  }
}
