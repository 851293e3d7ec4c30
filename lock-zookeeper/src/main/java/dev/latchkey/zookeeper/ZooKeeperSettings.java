package dev.latchkey.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.client.ConnectStringParser;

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
    ZooKeeperDriver.checkVersions();
    String servers = curator.getZookeeperClient().getCurrentConnectionString();
    String chroot = requireNonNullElse(new ConnectStringParser(servers).getChrootPath(), "");
    Layout layout =
        new Layout(
            chroot,
            curator.getNamespace(),
            context.namespace(),
            CuratorAcl.of(curator, context.namespace()));
    return ZooKeeperDriver.open(curator, layout, context, Optional.empty());
  }
}
