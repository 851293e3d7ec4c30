package dev.latchkey.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.queue.EntryValue;
import dev.latchkey.internal.queue.QueueEntry;
import dev.latchkey.internal.queue.QueueTicket;
import dev.latchkey.internal.queue.Reading;
import dev.latchkey.internal.queue.Stages;
import dev.latchkey.internal.queue.TokenOffset;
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
final class ZooKeeperTicket extends QueueTicket {
  /**
   * A queue's counter is a signed 32-bit number that starts again only with a new queue. Past this
   * point nobody joins, so that the queue empties and can be made anew.
   */
  private static final long LAST_SEQUENCE = 2_000_000_000L;

  private static final CompletionStage<?> NO_REWRITE = completedFuture(false);

  private final Session session;
  private volatile CompletionStage<?> lastRewrite = NO_REWRITE;
  private volatile boolean entered;
  private volatile boolean needsQueue;
  private volatile boolean sent;
  private volatile boolean probed;
  private volatile boolean hasValidity;
  private boolean left;
  private int reservedBytes;
  private volatile @Nullable QueueEntry created;

  ZooKeeperTicket(Request request, Session session) {
    super(request, session.room, session.layout.queue(request.name()));
    this.session = session;
  }

  @Override
  protected CompletionStage<Arrival> join(boolean list) {
    if (!entered) {
      if (!reservePath()) {
        return failedFuture(session.paths.refusal());
      }
      entered = true;
      needsQueue = !session.queues.enter(queue());
    }
    // A search for each create that had only waited too long would make the overload worse.
    if (!sent) {
      return create(needsQueue, list);
    }
    // A second create would make a second node.
    return session
        .find(queue(), request().id())
        .thenCompose(
            found -> found.isEmpty() ? create(needsQueue, list) : arrive(found.get(0), null, null));
  }

  @Override
  protected CompletionStage<Reading> list() {
    return session.commands.listing(queue());
  }

  /**
   * A combined read cannot leave a watch, so there are two calls, and the one that is likely to
   * settle the matter goes first. A newcomer is most likely blocked, and a woken waiter is not.
   */
  @Override
  protected CompletionStage<Reading> probe(List<QueueEntry> ahead) {
    boolean isNewcomer = !probed;
    probed = true;
    if (!request().mayQueue() || ahead.isEmpty()) {
      return read(ahead);
    }
    QueueEntry nearest = ahead.get(0);
    if (isNewcomer && ahead.size() == 1) {
      // Its own node and the offset matter only for a grant, which takes another probe.
      return watch(nearest)
          .thenCompose(
              now ->
                  now.isPresent() && now.get().blocks(own())
                      ? completedFuture(new Reading(List.of(now.get(), own()), 0, 0))
                      : read(ahead));
    }
    return read(ahead)
        .thenCompose(
            found ->
                found.find(nearest).isEmpty()
                    ? completedFuture(found)
                    : watch(nearest)
                        .thenCompose(
                            now ->
                                now.equals(found.find(nearest))
                                    ? completedFuture(found)
                                    : probe(ahead)));
  }

  @Override
  protected boolean hasSessionEnded() {
    return session.hasEnded();
  }

  @Override
  protected OptionalLong recentValidity() {
    OptionalLong until = session.validity.recent();
    hasValidity = until.isPresent();
    return until;
  }

  @Override
  protected CompletionStage<Renewal> confirm() {
    return session
        .watchdog
        .during(session.renewals.ifExists(Op.check(own().key(), Commands.ANY_VERSION)))
        .thenApply(
            exists -> exists ? Renewal.validUntil(session.validity.untilNanos()) : Renewal.gone());
  }

  /** A grant waits for a proof that lags. A hold has no time to, and takes what there is. */
  @Override
  protected CompletionStage<Renewal> confirmWithOthers() {
    return session
        .rollCall
        .renew(own().key(), this::confirm)
        .thenCompose(
            hold -> {
              CompletableFuture<Boolean> caughtUp = session.validity.caughtUp();
              if (hasValidity || hold.isGone() || caughtUp.isDone()) {
                hasValidity = true;
                return completedFuture(hold);
              }
              return caughtUp.thenCompose(done -> confirmWithOthers());
            });
  }

  /** One at a time: a write that its batch rolled back would be repeated after a later one. */
  @Override
  protected CompletionStage<?> rewrite(LockMode mode, String description) {
    Op write = Op.setData(own().key(), EntryValue.of(mode, description), Commands.ANY_VERSION);
    CompletionStage<?> next =
        lastRewrite.handle((done, failure) -> write).thenCompose(session.amendments::ifExists);
    lastRewrite = next;
    return next;
  }

  @Override
  protected CompletionStage<Boolean> remove() {
    if (!entered) {
      return completedFuture(false);
    }
    if (!markLeft()) {
      return deleteOwn();
    }
    session.queues.leave(queue());
    return deleteOwn()
        .whenComplete(
            (found, failure) -> {
              if (failure != null) {
                session.sweep(this::deleteOwn);
              }
            });
  }

  @Override
  protected TokenOffset tokenOffset() {
    return session.tokenOffset;
  }

  private static Optional<QueueEntry> asFound(QueueEntry entry, Optional<GetDataResult> node) {
    return node.map(Commands::dataOf)
        .map(data -> new QueueEntry(entry.key(), entry.position(), EntryValue.mode(data)));
  }

  /** True only once: an acquire that timed out can withdraw just as the engine releases. */
  private synchronized boolean markLeft() {
    boolean isFirst = !left;
    left = true;
    return isFirst;
  }

  private synchronized boolean reservePath() {
    int bytes = session.layout.recordBytes(queue(), request());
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

  private CompletionStage<Reading> read(List<QueueEntry> ahead) {
    List<QueueEntry> wanted = new ArrayList<>(ahead);
    wanted.add(own());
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
                asFound(wanted.get(i), Commands.asNode(results.get(i))).ifPresent(found::add);
              }
              return new Reading(found, ZooKeeperOffset.valueIn(results.get(wanted.size())), 0);
            });
  }

  private CompletionStage<Arrival> create(boolean withQueue, boolean list) {
    Op entry = session.layout.createRequest(queue(), request());
    needsQueue = withQueue;
    List<Op> ops =
        withQueue ? List.of(session.layout.createFolder(queue()), entry) : List.of(entry);
    Writes.Listing ofOldQueue = list ? Writes.Listing.OF_ANY_QUEUE : Writes.Listing.NONE;
    Writes.Write write =
        new Writes.Write(
            queue(), ops, withQueue ? Writes.Listing.OF_NEW_QUEUE : ofOldQueue, () -> sent = true);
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

  private CompletionStage<Arrival> created(Writes.Written written, boolean withQueue) {
    OpResult.CreateResult result = (OpResult.CreateResult) written.last();
    QueueEntry entry =
        Layout.entry(queue(), QueueEntry.lastSegmentOf(result.getPath())).orElseThrow();
    Reading listing = written.listing();
    if (withQueue) {
      session.queues.created(queue());
      listing = new Reading(List.of(entry), requireNonNull(listing).offset(), 0);
    }
    return arrive(entry, result.getStat(), listing);
  }

  private CompletionStage<Arrival> createAgain(Throwable failure, boolean withQueue, boolean list) {
    if (withQueue && Commands.is(failure, Code.NODEEXISTS)) {
      return create(false, list);
    }
    if (!Commands.is(failure, Code.NONODE)) {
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
  private CompletionStage<Arrival> arrive(
      QueueEntry entry, @Nullable Stat stat, @Nullable Reading listing) {
    if (entry.position() < 0 || entry.position() > LAST_SEQUENCE) {
      return delete(entry)
          .thenCompose(
              done -> session.commands.write(List.of(Op.delete(queue(), Commands.ANY_VERSION))))
          .thenCompose(done -> create(true, true));
    }
    if (stat != null) {
      created = entry;
      return completedFuture(new Arrival(entry, stat.getCzxid(), listing));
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
            .find(queue(), request().id())
            .thenCompose(found -> Stages.all(found.stream().map(this::delete)))
            .thenApply(deleted -> deleted.contains(true));
  }

  private CompletionStage<Boolean> delete(QueueEntry entry) {
    return session
        .removals
        .ifExists(Op.delete(entry.key(), Commands.ANY_VERSION))
        .thenApply(
            found -> {
              session.room.removed(entry.key());
              return found;
            });
  }
}
