package dev.latchkey.zookeeper;

import static dev.latchkey.zookeeper.ZooKeeperCommands.ANY_VERSION;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.EntryValue;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.QueueRead;
import dev.latchkey.internal.session.RequestDriver;
import dev.latchkey.internal.session.RequestDriver.JoinResult;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.OpResult.GetDataResult;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** A request as an ephemeral sequential node. */
final class ZooKeeperRequest implements RequestDriver {
  /**
   * A queue's counter is a signed 32-bit number that starts again only with a new queue. Past this
   * point nobody joins, so that the queue empties and can be made anew.
   */
  private static final long LAST_SEQUENCE = 2_000_000_000L;

  private static final CompletionStage<?> NO_REWRITE = completedFuture(false);

  private final Request request;
  private final String queue;
  private final ZooKeeperSession session;

  // The driver's event thread and the engine both get here. Volatile is enough for what follows:
  // the kit never overlaps a join with a join or a removal, nor one probe with another.
  private volatile CompletionStage<?> lastRewrite = NO_REWRITE;
  private volatile boolean entered;
  private volatile boolean needsQueue;
  private volatile boolean sent;
  private volatile boolean probed;
  private volatile boolean hasValidity;
  private volatile @Nullable QueueEntry created;

  // Removals can overlap, so this object's monitor guards these.
  private boolean left;
  private int reservedBytes;

  ZooKeeperRequest(Request request, ZooKeeperSession session) {
    this.request = request;
    this.queue = session.layout.queue(request.name());
    this.session = session;
  }

  @Override
  public String reserveKey() {
    return queue + "/" + request.id();
  }

  @Override
  public CompletionStage<JoinResult> join(boolean list) {
    if (!entered) {
      if (!reservePath()) {
        return failedFuture(session.paths.refusal());
      }
      entered = true;
      needsQueue = !session.queues.enter(queue);
    }
    // A search for each create that had only waited too long would make the overload worse.
    if (!sent) {
      return create(needsQueue, list);
    }
    // A second create would make a second node.
    return session
        .find(queue, request.id())
        .thenCompose(
            found -> found.isEmpty() ? create(needsQueue, list) : arrive(found.get(0), null, null));
  }

  @Override
  public CompletionStage<QueueRead> readQueueThrough(long position) {
    return session.commands.listing(queue);
  }

  /**
   * A combined read cannot leave a watch, so there are two calls, and the one that is likely to
   * settle the matter goes first. A newcomer is most likely blocked, and a woken waiter is not.
   */
  @Override
  public CompletionStage<QueueRead> probe(QueueEntry own, List<QueueEntry> ahead) {
    boolean isNewcomer = !probed;
    probed = true;
    if (!request.mayQueue() || ahead.isEmpty()) {
      return read(own, ahead);
    }
    QueueEntry nearest = ahead.get(0);
    if (isNewcomer && ahead.size() == 1) {
      // Its own node and the offset matter only for a grant, which takes another probe.
      return watch(nearest)
          .thenCompose(
              now ->
                  now.isPresent() && now.get().blocks(own)
                      ? completedFuture(new QueueRead(List.of(now.get(), own), 0, 0))
                      : read(own, ahead));
    }
    return read(own, ahead)
        .thenCompose(
            found ->
                found.find(nearest).isEmpty()
                    ? completedFuture(found)
                    : watch(nearest)
                        .thenCompose(
                            now ->
                                now.equals(found.find(nearest))
                                    ? completedFuture(found)
                                    : probe(own, ahead)));
  }

  @Override
  public CompletionStage<?> whenJoinedBehind(QueueEntry own) {
    return session.commands.untilNotAlone(queue);
  }

  @Override
  public boolean hasSessionEnded() {
    return session.hasEnded();
  }

  @Override
  public OptionalLong recentValidity() {
    OptionalLong until = session.validity.recent();
    hasValidity = until.isPresent();
    return until;
  }

  @Override
  public CompletionStage<Renewal> confirm(QueueEntry own) {
    return session
        .watchdog
        .during(session.renewals.ifExists(Op.check(own.key(), ANY_VERSION)))
        .thenApply(
            exists -> exists ? Renewal.validUntil(session.validity.untilNanos()) : Renewal.gone());
  }

  /** A grant waits for a proof that lags. A hold has no time to, and takes what there is. */
  @Override
  public CompletionStage<Renewal> confirmWithOthers(QueueEntry own) {
    return session
        .bulkRenewal
        .renew(own.key(), () -> confirm(own))
        .thenCompose(
            hold -> {
              CompletableFuture<Boolean> caughtUp = session.validity.caughtUp();
              if (hasValidity || hold.isGone() || caughtUp.isDone()) {
                hasValidity = true;
                // The proof may have caught up while a bulk renewal listed the session's nodes.
                return completedFuture(
                    hold.isGone() ? hold : Renewal.validUntil(session.validity.untilNanos()));
              }
              return caughtUp.thenCompose(done -> confirmWithOthers(own));
            });
  }

  /**
   * One at a time. Otherwise an amendment could be rolled back with its batch, a downgrade succeed,
   * and the amendment then be sent again and undo it.
   */
  @Override
  public CompletionStage<?> rewrite(QueueEntry own, LockMode mode, String description) {
    Op write = Op.setData(own.key(), EntryValue.of(mode, description), ANY_VERSION);
    CompletionStage<?> next =
        lastRewrite.handle((done, failure) -> write).thenCompose(session.amendments::ifExists);
    lastRewrite = next;
    return next;
  }

  @Override
  public CompletionStage<Boolean> remove() {
    if (!entered) {
      return completedFuture(false);
    }
    if (!markLeft()) {
      return deleteOwn();
    }
    session.queues.leave(queue);
    return deleteOwn()
        .whenComplete(
            (found, failure) -> {
              if (failure != null) {
                session.sweep(this::deleteOwn);
              }
            });
  }

  private static Optional<QueueEntry> asFound(QueueEntry entry, Optional<GetDataResult> node) {
    return node.map(ZooKeeperCommands::dataOf)
        .map(data -> new QueueEntry(entry.key(), entry.position(), EntryValue.mode(data)));
  }

  /**
   * True only once. An acquire times out, the engine releases, and the acquire then finds the lock
   * busy and withdraws: both remove, and the queue must count the request out once.
   */
  private synchronized boolean markLeft() {
    boolean isFirst = !left;
    left = true;
    return isFirst;
  }

  private synchronized boolean reservePath() {
    int bytes = session.layout.recordBytes(queue, request);
    reservedBytes = session.paths.reserve(bytes) ? bytes : 0;
    return reservedBytes > 0;
  }

  private synchronized void freePath() {
    session.paths.free(reservedBytes);
    reservedBytes = 0;
  }

  private CompletionStage<Optional<QueueEntry>> watch(QueueEntry entry) {
    return session
        .commands
        .node(entry.key(), session.watcher)
        .thenApply(node -> asFound(entry, node));
  }

  private CompletionStage<QueueRead> read(QueueEntry own, List<QueueEntry> ahead) {
    List<QueueEntry> wanted = new ArrayList<>(ahead);
    wanted.add(own);
    List<Op> reads =
        Stream.concat(wanted.stream().map(QueueEntry::key), Stream.of(session.layout.tokenOffset()))
            .map(Op::getData)
            .toList();
    return session
        .commands
        .read(reads)
        .thenApply(
            results -> {
              List<QueueEntry> found = new ArrayList<>();
              for (int i = 0; i < wanted.size(); i++) {
                asFound(wanted.get(i), ZooKeeperCommands.asNode(results.get(i)))
                    .ifPresent(found::add);
              }
              return new QueueRead(found, Layout.offsetIn(results.get(wanted.size())), 0);
            });
  }

  private CompletionStage<JoinResult> create(boolean withQueue, boolean list) {
    Op entry = session.layout.createRequest(queue, request);
    needsQueue = withQueue;
    List<Op> ops = withQueue ? List.of(session.layout.createFolder(queue), entry) : List.of(entry);
    Transactions.Listing ofOldQueue =
        list ? Transactions.Listing.OF_ANY_QUEUE : Transactions.Listing.NONE;
    Transactions.Write write =
        new Transactions.Write(
            queue,
            ops,
            withQueue ? Transactions.Listing.OF_NEW_QUEUE : ofOldQueue,
            () -> sent = true);
    return session
        .joins
        .submit(write)
        .handle(
            (written, failure) ->
                failure == null
                    ? created(written, withQueue)
                    : createAgain(failure, withQueue, list))
        .thenCompose(next -> next);
  }

  private CompletionStage<JoinResult> created(Transactions.Written written, boolean withQueue) {
    OpResult.CreateResult result = (OpResult.CreateResult) written.last();
    QueueEntry entry =
        Layout.entry(queue, QueueEntry.lastSegmentOf(result.getPath())).orElseThrow();
    QueueRead listing = written.listing();
    if (withQueue) {
      session.queues.created(queue);
      listing = new QueueRead(List.of(entry), requireNonNull(listing).offset(), 0);
    }
    return arrive(entry, result.getStat(), listing);
  }

  private CompletionStage<JoinResult> createAgain(
      Throwable failure, boolean withQueue, boolean list) {
    if (withQueue && ZooKeeperCommands.is(failure, Code.NODEEXISTS)) {
      return create(false, list);
    }
    if (!ZooKeeperCommands.is(failure, Code.NONODE)) {
      return failedFuture(failure);
    }
    return withQueue
        ? session
            .commands
            .createFolder(session.layout.root())
            .thenCompose(done -> create(true, list))
        : create(true, list);
  }

  /** The stat is missing if the node was searched for, or the client has a chroot of its own. */
  private CompletionStage<JoinResult> arrive(
      QueueEntry entry, @Nullable Stat stat, @Nullable QueueRead listing) {
    if (entry.position() < 0 || entry.position() > LAST_SEQUENCE) {
      return delete(entry)
          .thenCompose(done -> session.commands.write(List.of(Op.delete(queue, ANY_VERSION))))
          .thenCompose(done -> create(true, true));
    }
    if (stat != null) {
      created = entry;
      return completedFuture(new JoinResult(entry, stat.getCzxid(), listing));
    }
    return session
        .commands
        .node(entry.key(), null)
        .thenCompose(
            node ->
                node.isPresent()
                    ? arrive(entry, node.get().getStat(), listing)
                    : create(false, true));
  }

  private CompletionStage<Boolean> deleteOwn() {
    return findAndDelete()
        .thenApply(
            found -> {
              freePath();
              return found;
            });
  }

  private CompletionStage<Boolean> findAndDelete() {
    if (!sent) {
      return completedFuture(false);
    }
    QueueEntry known = created;
    return known != null
        ? delete(known)
        : session
            .find(queue, request.id())
            .thenCompose(found -> Stages.all(found.stream().map(this::delete)))
            .thenApply(deleted -> deleted.contains(true));
  }

  private CompletionStage<Boolean> delete(QueueEntry entry) {
    return session
        .removals
        .ifExists(Op.delete(entry.key(), ANY_VERSION))
        .thenApply(
            found -> {
              session.waiters.removed(entry.key());
              return found;
            });
  }
}
