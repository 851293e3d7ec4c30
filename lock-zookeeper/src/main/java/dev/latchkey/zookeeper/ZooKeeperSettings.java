package dev.latchkey.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import java.util.List;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.CreateRequest;

/** Settings for {@code Locks.builder().store(...)}. */
public final class ZooKeeperSettings implements StoreSettings {
  private final CuratorFramework curator;

  private ZooKeeperSettings(CuratorFramework curator) {
    this.curator = curator;
  }

  /**
   * Keeps locks on the session of the application's own client, inside its chroot and namespace and
   * with its ACLs. Its session timeout takes the place of the lease.
   *
   * @param curator a client that has been started, and that Latchkey never closes
   */
  public static ZooKeeperSettings of(CuratorFramework curator) {
    return new ZooKeeperSettings(requireNonNull(curator, "curator"));
  }

  @Override
  public LockStore open(StoreContext context) {
    String servers = curator.getZookeeperClient().getCurrentConnectionString();
    String chroot = requireNonNullElse(new ConnectStringParser(servers).getChrootPath(), "");
    Layout layout =
        new Layout(chroot, curator.getNamespace(), context.namespace(), acl(context.namespace()));
    return ZooKeeperLockStore.open(curator, layout, context, Optional.empty());
  }

  /** Curator does not show its ACL provider, but applies it to an operation that is never sent. */
  private List<ACL> acl(String namespace) {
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
