package dev.latchkey.zookeeper;

import static dev.latchkey.zookeeper.ZooKeeperCommands.ANY_VERSION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.EntryValue;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.RequestDriver;
import dev.latchkey.internal.session.SessionDriver;
import dev.latchkey.internal.session.SessionDriver.QueueHead;
import dev.latchkey.internal.session.SessionDriver.StoredEntry;
import dev.latchkey.internal.session.SessionLockStore;
import dev.latchkey.internal.session.SessionWaiters;
import dev.latchkey.internal.session.TokenOffset;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.internal.support.Versions;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.PathNames;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** The session kit's commands on one ZooKeeper session. A revision is a zxid. */
final class ZooKeeperDriver implements SessionDriver {
  private final ZooKeeperSession session;
  private final ZooKeeperCommands commands;
  private final Layout layout;
  private final StoreContext context;
  private final Claims claims;
  private final Optional<OwnClient> own;

  private ZooKeeperDriver(
      ZooKeeperSession session,
      StoreContext context,
      AtomicBoolean hasClaimed,
      Optional<OwnClient> own) {
    this.own = own;
    this.session = session;
    this.commands = session.commands;
    this.layout = session.layout;
    this.context = context;
    this.claims = new Claims(session, hasClaimed);
  }

  static void checkVersions() {
    Versions.requireDriver(Op.class, "org.apache.zookeeper:zookeeper", "3.6");
    Versions.requireDriver(CuratorFramework.class, "org.apache.curator:curator-framework", "5.0");
  }

  /** Opens a store on whichever session a Curator client has at the time. */
  static LockStore open(
      CuratorFramework curator, Layout layout, StoreContext context, Optional<OwnClient> own) {
    CurrentSession current = CurrentSession.connect(curator, layout, context, own);
    return new SessionLockStore(
        () -> new ZooKeeperDriver(current.get(), context, current.hasClaimed, own), current::close);
  }

  @Override
  public SessionWaiters waiters() {
    return session.waiters;
  }

  @Override
  public RequestDriver request(Request request) {
    return new ZooKeeperRequest(request, session);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return claims.take(name, id, keep, "");
  }

  @Override
  public Optional<ClaimStore> claims() {
    return Optional.of(claims);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return commands
        .latestChildren(layout.root())
        .thenApply(
            children -> {
              List<String> names =
                  children.stream()
                      .flatMap(child -> PathNames.decode(child).stream())
                      .filter(
                          name ->
                              name.startsWith(prefix)
                                  && (cursor == null || name.compareTo(cursor) > 0))
                      .sorted()
                      .limit(PAGE_SIZE)
                      .toList();
              return NamePage.of(names, names.size() < PAGE_SIZE ? null : names.get(PAGE_SIZE - 1));
            });
  }

  @Override
  public CompletionStage<Boolean> purge() {
    return context.namespace().isEmpty()
        ? completedFuture(false)
        : commands.deleteTree(layout.root());
  }

  @Override
  public CompletionStage<Optional<String>> serverVersion() {
    return own.map(OwnClient::serverVersion).orElseGet(SessionDriver.super::serverVersion);
  }

  @Override
  public CompletionStage<QueueHead> readHead(String name, int waiters) {
    String queue = layout.queue(name);
    return commands
        .latestChildren(queue)
        .thenCompose(
            children -> {
              List<QueueEntry> entries =
                  Layout.entries(queue, children).stream().sorted(QueueEntry.ORDER).toList();
              // The first may be a writer that has downgraded, and so shares with readers behind.
              long readers =
                  entries.stream()
                      .skip(1)
                      .takeWhile(entry -> entry.mode() == LockMode.SHARED)
                      .count();
              return Stages.all(entries.stream().limit(1 + readers + waiters).map(this::inFull))
                  .thenApply(
                      read -> {
                        List<StoredEntry> found = read.stream().flatMap(Optional::stream).toList();
                        return new QueueHead(found, entries.size() - read.size() + found.size());
                      });
            });
  }

  @Override
  public CompletionStage<Boolean> evict(StoredEntry entry) {
    return session.removals.ifExists(Op.delete(entry.key(), ANY_VERSION));
  }

  @Override
  public CompletionStage<Long> revision() {
    return commands.now().thenApply(Stat::getMzxid);
  }

  @Override
  public CompletionStage<TokenOffset> readOffset() {
    return commands.node(layout.tokenOffset(), null).thenApply(Layout::offset);
  }

  @Override
  public CompletionStage<Boolean> replaceOffset(TokenOffset expected, byte[] value) {
    String path = layout.tokenOffset();
    return ZooKeeperCommands.unless(
        expected.equals(TokenOffset.ABSENT)
            ? commands.writeIn(
                layout.root(), List.of(layout.create(path, value, CreateMode.PERSISTENT)))
            : commands.write(List.of(Op.setData(path, value, (int) expected.version()))),
        Code.NODEEXISTS,
        Code.BADVERSION);
  }

  private CompletionStage<Optional<StoredEntry>> inFull(QueueEntry entry) {
    String id = Layout.idOf(entry);
    return commands
        .node(entry.key(), null)
        .thenApply(
            found ->
                found.map(
                    node ->
                        new StoredEntry(
                            entry.key(),
                            node.getStat().getCzxid(),
                            EntryValue.occupant(ZooKeeperCommands.dataOf(node), id, id))));
  }
}
