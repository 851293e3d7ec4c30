package dev.latchkey.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.queue.EntryValue;
import dev.latchkey.internal.queue.QueueEntry;
import dev.latchkey.internal.queue.QueueTicket;
import dev.latchkey.internal.queue.Reading;
import dev.latchkey.internal.queue.TokenOffset;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.CmpTarget;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** A request as a key on the session's lease, placed in its queue by its create revision. */
final class EtcdTicket extends QueueTicket {
  private static final ByteSequence FIRST_SHARED_VALUE =
      ByteSequence.from(EntryValue.of(LockMode.SHARED, ""));

  private final Session session;
  private final AtomicBoolean abandoned = new AtomicBoolean();

  /** Empty until the first acquire: a bridge makes tickets that it neither uses nor releases. */
  private volatile String key = "";

  private volatile boolean sent;

  /** The key's revision if the first put made it, or else 0: one that failed may make it anew. */
  private volatile long createdAt;

  EtcdTicket(Request request, Session session) {
    super(request, session.room, session.layout.queue(request.name()));
    this.session = session;
  }

  @Override
  protected String segment() {
    if (key.isEmpty()) {
      key = session.slots.reserve(queue(), request().id());
    }
    return QueueEntry.lastSegmentOf(key);
  }

  @Override
  protected CompletionStage<Arrival> join(boolean list) {
    boolean isFirst = !sent;
    sent = true;
    byte[] value = Layout.value(request().id(), request().mode(), request().description());
    return session
        .add(key, value, list ? Layout.getQueue(queue()) : Layout.get(key))
        .thenApply(
            written -> {
              GetResponse found = written.reply().getGetResponses().get(0);
              KeyValue stored =
                  found.getKvs().stream()
                      .filter(each -> Layout.keyOf(each).equals(key))
                      .findAny()
                      .orElseThrow();
              QueueEntry own = new QueueEntry(key, stored.getCreateRevision(), request().mode());
              if (!Arrays.equals(stored.getValue().getBytes(), value)) {
                // An earlier request's key is back, as after a restore.
                return Arrival.keyTakenBy(own);
              }
              createdAt = isFirst ? own.position() : 0;
              return new Arrival(
                  own,
                  own.position(),
                  list ? reading(found, written.offset(), written.revision()) : null);
            });
  }

  @Override
  protected CompletionStage<Reading> list() {
    return session
        .commands
        .readAll(List.of(Layout.getQueue(queue()), Layout.get(session.layout.tokenOffset())))
        .thenApply(
            reply -> {
              List<GetResponse> gets = reply.getGetResponses();
              return reading(
                  gets.get(0),
                  EtcdOffset.parse(gets.get(1)).value(),
                  reply.getHeader().getRevision());
            });
  }

  @Override
  protected CompletionStage<Reading> probe(List<QueueEntry> ahead) {
    if (request().mayQueue() && !ahead.isEmpty()) {
      session.watch.ensureOpen();
    }
    return session.transactions.read(
        Stream.concat(ahead.stream().map(QueueEntry::key), Stream.of(key)).toList());
  }

  @Override
  protected boolean hasSessionEnded() {
    return session.lease.hasEnded();
  }

  @Override
  protected OptionalLong recentValidity() {
    return session.lease.recentValidity();
  }

  @Override
  protected CompletionStage<Renewal> confirm() {
    return session
        .lease
        .extend()
        .thenCompose(
            validUntil ->
                session
                    .transactions
                    .read(List.of(key))
                    .thenApply(
                        found ->
                            found.find(own()).isPresent()
                                ? Renewal.validUntil(validUntil)
                                : Renewal.gone()));
  }

  /** A roll call sees no revisions, so it could not tell a key that was made anew. */
  @Override
  protected CompletionStage<Renewal> confirmWithOthers() {
    return createdAt == 0 ? confirm() : session.rollCall.renew(key, this::confirm);
  }

  @Override
  protected CompletionStage<?> rewrite(LockMode mode, String description) {
    Cmp isOurs = Layout.createdAt(key, own().position());
    // An amendment that timed out can arrive after the downgrade.
    Cmp[] conditions =
        mode == LockMode.SHARED
            ? new Cmp[] {isOurs}
            : new Cmp[] {
              isOurs, new Cmp(Layout.bytes(key), Cmp.Op.LESS, CmpTarget.value(FIRST_SHARED_VALUE))
            };
    return session.replace(key, Layout.value(request().id(), mode, description), conditions);
  }

  @Override
  protected CompletionStage<Boolean> remove() {
    if (key.isEmpty()) {
      return completedFuture(false);
    }
    boolean isFirst = abandoned.compareAndSet(false, true);
    if (isFirst) {
      session.slots.abandon(key);
    }
    if (createdAt == 0) {
      return session.remove(key, Layout.exists(key));
    }
    // A repeat of this deletion may find the next request under the same key.
    return session
        .remove(key, Layout.createdAt(key, createdAt))
        .thenApply(
            found -> {
              if (isFirst) {
                session.slots.recycle(key);
              }
              return found;
            });
  }

  @Override
  protected TokenOffset tokenOffset() {
    return session.tokenOffset;
  }

  private Reading reading(GetResponse found, long offset, long revision) {
    return new Reading(
        Layout.inQueue(queue(), found.getKvs()).map(Layout::entry).toList(), offset, revision);
  }
}
