package dev.latchkey.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.queue.EntryValue;
import dev.latchkey.internal.queue.QueueEntry;
import dev.latchkey.internal.queue.QueueStore;
import dev.latchkey.internal.queue.Stages;
import dev.latchkey.internal.queue.TokenOffset;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.PathNames;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.CuratorEvent;
import org.apache.curator.framework.api.CuratorEventType;
import org.apache.curator.framework.api.CuratorListener;
import org.apache.curator.framework.listen.Listenable;
import org.apache.zookeeper.Op;
import org.jspecify.annotations.Nullable;

/** Locks on whichever session a Curator client has at the time. */
final class ZooKeeperLockStore extends QueueStore {
  private static final Duration LONGEST_SWEEP_INTERVAL = Duration.ofMinutes(1);

  private final CuratorFramework curator;
  private final Layout layout;
  private final StoreContext context;
  private final Optional<OwnClient> own;
  private final CurrentSession current;
  private final AtomicBoolean hasClaimed = new AtomicBoolean();
  private final CuratorListener listener = (client, event) -> onEvent(event);

  private ZooKeeperLockStore(
      CuratorFramework curator, Layout layout, StoreContext context, Optional<OwnClient> own)
      throws Exception {
    this.curator = curator;
    this.layout = layout;
    this.context = context;
    this.own = own;
    this.current = new CurrentSession(curator.getZookeeperClient(), layout, context, own);
  }

  static LockStore open(
      CuratorFramework curator, Layout layout, StoreContext context, Optional<OwnClient> own) {
    String where =
        "ZooKeeper at "
            + curator.getZookeeperClient().getCurrentConnectionString()
            + own.map(OwnClient::tlsAdvice).orElse("");
    ZooKeeperLockStore store;
    try {
      store = new ZooKeeperLockStore(curator, layout, context, own);
    } catch (Exception e) {
      own.ifPresent(OwnClient::close);
      throw new LockUnavailableException(
          "Cannot connect to " + where + ": " + Failures.describe(e), e);
    }
    // A server takes any digest password, so only a node's ACL can show that it is wrong.
    List<Op> readRoot = List.of(Op.getData(layout.root()));
    store.connect(where, context, () -> store.session().commands.read(readRoot));
    store.events().ifPresent(events -> events.addListener(store.listener));
    store.current.beat();
    store.scheduleSweep();
    return store;
  }

  @Override
  public Ticket ticket(Request request) {
    return new ZooKeeperTicket(request, session());
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    Claims claims = new Claims(session());
    CompletionStage<Boolean> taken = claims.take(name, id, keep);
    // A job that claims and soon exits would never reach its first periodic sweep.
    if (!hasClaimed.getAndSet(true)) {
      taken.thenRun(claims::sweep);
    }
    return taken;
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return session()
        .commands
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
        : session().commands.deleteTree(layout.root());
  }

  @Override
  public void close() {
    current.stop();
    events().ifPresent(events -> events.removeListener(listener));
    if (curator.getZookeeperClient().isConnected()) {
      awaitBriefly(session().queues.deleteIdle(Long.MAX_VALUE), context);
    }
    own.ifPresent(OwnClient::close);
  }

  @Override
  protected CompletionStage<Front> front(String name, int waiters) {
    Commands commands = session().commands;
    String queue = layout.queue(name);
    return commands
        .latestChildren(queue)
        .thenCompose(
            children -> {
              List<QueueEntry> entries =
                  Layout.entries(queue, children).stream().sorted(QueueEntry.ORDER).toList();
              // The first may be a writer that has downgraded, and so shares with the readers
              // behind.
              long readers =
                  entries.stream()
                      .skip(1)
                      .takeWhile(entry -> entry.mode() == LockMode.SHARED)
                      .count();
              return Stages.all(
                      entries.stream()
                          .limit(1 + readers + waiters)
                          .map(entry -> seat(commands, entry)))
                  .thenApply(
                      read -> {
                        List<Seat> seats = read.stream().flatMap(Optional::stream).toList();
                        return new Front(seats, entries.size() - read.size() + seats.size());
                      });
            });
  }

  @Override
  protected CompletionStage<Boolean> evict(Seat seat) {
    return session().removals.ifExists(Op.delete(seat.key(), Commands.ANY_VERSION));
  }

  @Override
  protected TokenOffset tokenOffset() {
    return session().tokenOffset;
  }

  private static CompletionStage<Optional<Seat>> seat(Commands commands, QueueEntry entry) {
    String id = Layout.idOf(entry);
    return commands
        .node(entry.key(), null)
        .thenApply(
            found ->
                found.map(
                    node ->
                        new Seat(
                            entry.key(),
                            node.getStat().getCzxid(),
                            EntryValue.occupant(Commands.dataOf(node), id, id))));
  }

  private Session session() {
    return current.get();
  }

  /** A client from {@code usingNamespace} has none, so its holds learn by their next renewal. */
  private Optional<Listenable<CuratorListener>> events() {
    try {
      return Optional.of(curator.getCuratorListenable());
    } catch (UnsupportedOperationException e) {
      return Optional.empty();
    }
  }

  private void onEvent(CuratorEvent event) {
    Session session = current.last();
    if (event.getType() == CuratorEventType.CLOSING) {
      session.end();
    } else if (event.getType() == CuratorEventType.WATCHED) {
      session.reportIfEnded();
    }
  }

  private void scheduleSweep() {
    context.schedule(
        Collections.min(List.of(context.lease(), LONGEST_SWEEP_INTERVAL)),
        () -> new Claims(session()).sweep().whenComplete((done, failure) -> scheduleSweep()));
  }
}
