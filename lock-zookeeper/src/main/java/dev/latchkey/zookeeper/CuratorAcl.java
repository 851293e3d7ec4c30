package dev.latchkey.zookeeper;

import dev.latchkey.spi.Failures;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.CreateRequest;

/**
 * Finds the ACL that a borrowed client gives to new nodes. It fits the insides of Curator 5.9.0.
 */
final class CuratorAcl {
  private CuratorAcl() {}

  /** Curator does not show its ACL provider, but applies it to an operation that is never sent. */
  static List<ACL> of(CuratorFramework curator, String namespace) {
    String root = new Layout("", curator.getNamespace(), namespace, List.of()).root();
    try {
      Op create = curator.usingNamespace(null).transactionOp().create().forPath(root).get();
      return ((CreateRequest) create.toRequestRecord()).getAcl();
    } catch (Exception e) {
      throw new IllegalArgumentException(
          "The CuratorFramework must be started and not closed: " + Failures.describe(e), e);
    }
  }
}
