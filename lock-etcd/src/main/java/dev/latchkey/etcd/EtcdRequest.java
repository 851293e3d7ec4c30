package dev.latchkey.etcd;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.QueueRead;
import dev.latchkey.internal.session.RequestDriver;
import dev.latchkey.internal.session.RequestDriver.JoinResult;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.op.Op;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request as a key on its group's lease, placed in its queue by its create revision. */
final class EtcdRequest implements RequestDriver {
  /**
   * Behind more entries than this, a watch on one key takes fewer messages than the namespace's.
   */
  private static final int LONG_QUEUE = 16;

  private final Request request;
  private final String queue;
  private final EtcdSession session;
  private final AtomicBoolean abandoned = new AtomicBoolean();
  private final AtomicBoolean removed = new AtomicBoolean();

  /** Unset until the first acquire: a bridge makes tickets that it neither uses nor releases. */
  private volatile @Nullable LeaseGroup group;

  private volatile String key = "";

  private volatile boolean sent;
  private volatile boolean isFarBack;

  /** Guarded by this object's monitor, since a removal can overlap a probe. */
  private Optional<KeyWatch> keyWatch = Optional.empty();

  /** The key's revision if the first put made it, or else 0: one that failed may make it anew. */
  private volatile long createdAt;

  /** The lease that the key was last seen on. It only ever moves to a later one. */
  private volatile long leaseId;

  EtcdRequest(Request request, EtcdSession session) {
    this.request = request;
    this.queue = session.layout.queue(request.name());
    this.session = session;
  }

  @Override
  public String reserveKey() {
    group = session.enterGroup();
    key = group().slots.reserve(queue, request.id());
    return key;
  }

  @Override
  public CompletionStage<JoinResult> join(boolean list) {
    return join(list ? Layout.getQueue(queue) : Layout.get(key), list);
  }

  /** A repeat may find its key far from the end. */
  @Override
  public CompletionStage<JoinResult> joinAlone() {
    return sent ? join(true) : join(Layout.getEndOfQueue(queue, LONG_QUEUE + 1), true);
  }

  private CompletionStage<JoinResult> join(Op get, boolean list) {
    boolean isFirst = !sent;
    sent = true;
    byte[] value = Layout.value(request.id(), request.mode(), request.description());
    return group()
        .add(key, value, get)
        .thenApply(
            written -> {
              GetResponse found = written.reply().getGetResponses().get(0);
              KeyValue stored =
                  found.getKvs().stream()
                      .filter(each -> Layout.keyOf(each).equals(key))
                      .findAny()
                      .orElseThrow();
              QueueEntry own = new QueueEntry(key, stored.getCreateRevision(), request.mode());
              if (!Arrays.equals(stored.getValue().getBytes(), value)) {
                // An earlier request's key is back, as after a restore.
                return JoinResult.keyTakenBy(own);
              }
              createdAt = isFirst ? own.position() : 0;
              isFarBack = found.getKvs().size() > LONG_QUEUE;
              leaseId = stored.getLease();
              QueueRead listing =
                  list ? queueRead(found, written.offset(), written.revision()) : null;
              JoinResult joined = new JoinResult(own, own.position(), listing);
              return found.isMore() ? joined.asPartial() : joined;
            })
        .thenCompose(this::moveIfLeftBehind);
  }

  @Override
  public CompletionStage<QueueRead> readQueueThrough(long position) {
    return session
        .commands
        .readAll(
            List.of(
                Layout.getStartOfQueue(queue, position), Layout.get(session.layout.tokenOffset())))
        .thenApply(
            reply -> {
              List<GetResponse> gets = reply.getGetResponses();
              return queueRead(
                  gets.get(0), Layout.offset(gets.get(1)).value(), reply.getHeader().getRevision());
            });
  }

  @Override
  public CompletionStage<QueueRead> probe(QueueEntry own, List<QueueEntry> ahead) {
    if (request.mayQueue() && !ahead.isEmpty()) {
      follow(ahead.get(0));
    }
    return session.transactions.read(
        Stream.concat(ahead.stream().map(QueueEntry::key), Stream.of(key)).toList());
  }

  @Override
  public CompletionStage<?> whenJoinedBehind(QueueEntry own) {
    return session.watch.arrivals.await(
        own, session.watch::ensureOpen, () -> readQueueThrough(Long.MAX_VALUE));
  }

  @Override
  public boolean hasSessionEnded() {
    return group != null && group().lease.hasEnded();
  }

  @Override
  public OptionalLong recentValidity() {
    return group().lease.recentValidity(leaseId);
  }

  @Override
  public CompletionStage<Renewal> confirm(QueueEntry own) {
    return group()
        .lease
        .extend()
        .thenCompose(
            beat ->
                isStillThereOn(own, beat.id())
                    .thenApply(
                        found ->
                            found ? Renewal.validUntil(beat.validUntilNanos()) : Renewal.gone()));
  }

  /**
   * A put times out, its repeat makes the key, an operator deletes that, and the first put arrives
   * and makes it anew. A bulk renewal sees only keys, so it would take the new one for the hold.
   */
  @Override
  public CompletionStage<Renewal> confirmWithOthers(QueueEntry own) {
    return createdAt == 0 ? confirm(own) : group().bulkRenewal.renew(key, () -> confirm(own));
  }

  @Override
  public CompletionStage<?> rewrite(QueueEntry own, LockMode mode, String description) {
    long position = own.position();
    ByteSequence value = ByteSequence.from(Layout.value(request.id(), mode, description));
    return session.rewrites.replace(
        key,
        group().lease,
        stored -> {
          // An amendment that timed out can be carried out after the downgrade.
          boolean undoesDowngrade =
              mode == LockMode.EXCLUSIVE && Layout.entry(stored).mode() == LockMode.SHARED;
          return stored.getCreateRevision() != position || undoesDowngrade
              ? stored.getValue()
              : value;
        });
  }

  @Override
  public CompletionStage<Boolean> remove() {
    if (key.isEmpty()) {
      return completedFuture(false);
    }
    boolean isFirst = abandoned.compareAndSet(false, true);
    if (isFirst) {
      group().slots.abandon(key);
    }
    stopFollowing();
    long revision = createdAt;
    // A repeat of this deletion may find the next request under the same key.
    return group()
        .remove(key, revision == 0 ? Layout.exists(key) : Layout.createdAt(key, revision))
        .thenApply(
            found -> {
              if (isFirst && revision != 0) {
                group().slots.recycle(key);
              }
              if (removed.compareAndSet(false, true)) {
                group().leave();
              }
              return found;
            });
  }

  private synchronized void follow(QueueEntry blocker) {
    if (!isFarBack) {
      session.watch.ensureOpen();
    } else if (!abandoned.get() && keyWatch.filter(open -> open.follows(blocker)).isEmpty()) {
      stopFollowing();
      keyWatch = session.watch.followAlone(blocker, request);
    }
  }

  private synchronized void stopFollowing() {
    keyWatch.ifPresent(KeyWatch::close);
  }

  private LeaseGroup group() {
    return requireNonNull(group);
  }

  /** The put chose its lease, the group moved its keys to the next, and then the put arrived. */
  private CompletionStage<JoinResult> moveIfLeftBehind(JoinResult joined) {
    return joined.isKeyTaken() || group().lease.present() == leaseId
        ? completedFuture(joined)
        : move().thenApply(moved -> joined);
  }

  /** Gives whether the key exists, after bringing it to this lease or a later one. */
  private CompletionStage<Boolean> isStillThereOn(QueueEntry own, long lease) {
    return leaseId == lease
        ? session.transactions.read(List.of(key)).thenApply(found -> found.find(own).isPresent())
        : move().thenApply(moved -> moved.createdAt() == own.position());
  }

  private CompletionStage<KeyRewriter.Result> move() {
    return session
        .rewrites
        .move(key, group().lease)
        .thenApply(
            moved -> {
              leaseId = moved.lease();
              return moved;
            });
  }

  private QueueRead queueRead(GetResponse found, long offset, long revision) {
    return new QueueRead(
        Layout.inQueue(queue, found.getKvs()).map(Layout::entry).toList(), offset, revision);
  }
}
