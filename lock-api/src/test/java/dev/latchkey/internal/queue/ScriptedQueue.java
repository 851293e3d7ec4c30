package dev.latchkey.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One queue in a store with a watch, and one session on it. Calls are answered at once unless the
 * test delays them, and the watch reports only when the test says so.
 */
final class ScriptedQueue {
  private static final String QUEUE = "q";
  private static final CompletableFuture<Void> NOW = completedFuture(null);

  final WaitingRoom room = new WaitingRoom();

  /** The ids of the requests that were woken. */
  final List<String> woken = new ArrayList<>();

  private final Map<String, QueueEntry> entries = new HashMap<>();
  private final List<Announcement> unannounced = new ArrayList<>();
  private TokenOffset.Stored offset = TokenOffset.Stored.ABSENT;
  private long revision;
  private CompletableFuture<Void> nextCall = NOW;
  private CompletableFuture<Void> nextReply = NOW;

  ScriptedQueue() {
    room.startAnnouncements(revision);
  }

  Ticket ticket(String id, LockMode mode, boolean mayQueue) {
    return new ScriptedTicket(new Asking(id, mode, mayQueue, woken));
  }

  List<QueueEntry> entries() {
    return List.copyOf(entries.values());
  }

  /** Makes an entry, unless it exists. */
  QueueEntry add(String id, LockMode mode) {
    return entries.computeIfAbsent(
        keyOf(id), key -> new QueueEntry(key, write(Announcement.Kind.CREATED, key), mode));
  }

  boolean amend(String id, LockMode mode) {
    QueueEntry old = entries.get(keyOf(id));
    if (old != null) {
      entries.put(old.key(), new QueueEntry(old.key(), old.position(), mode));
      write(Announcement.Kind.AMENDED, old.key());
    }
    return old != null;
  }

  boolean delete(String id) {
    boolean found = entries.remove(keyOf(id)) != null;
    if (found) {
      write(Announcement.Kind.REMOVED, keyOf(id));
    }
    return found;
  }

  void setOffset(long value) {
    long now = write(Announcement.Kind.OFFSET_CHANGED, "offset");
    offset = new TokenOffset.Stored(value, now, now);
  }

  /** Lets the watch catch up. */
  void announce() {
    room.announce(List.copyOf(unannounced));
    unannounced.clear();
  }

  /** Starts a new watch, which never reports what the old one had not. */
  void restartWatch() {
    room.stopAnnouncements();
    unannounced.clear();
    room.startAnnouncements(revision);
  }

  /** Keeps the next call from the store until {@code gate} completes. */
  void delayNextCall(CompletableFuture<Void> gate) {
    nextCall = gate;
  }

  /** Lets the next call take effect, and keeps its reply until {@code gate} completes. */
  void delayNextReply(CompletableFuture<Void> gate) {
    nextReply = gate;
  }

  private static String keyOf(String id) {
    return QUEUE + "/" + id;
  }

  private long write(Announcement.Kind kind, String key) {
    unannounced.add(new Announcement(kind, key, ++revision));
    return revision;
  }

  private Reading read(Stream<QueueEntry> found) {
    return new Reading(found.toList(), offset.value(), revision);
  }

  private <T> CompletionStage<T> call(Supplier<T> command) {
    CompletableFuture<Void> arrival = nextCall;
    CompletableFuture<Void> delivery = nextReply;
    nextCall = NOW;
    nextReply = NOW;
    return delivery.thenCombine(arrival.thenApply(now -> command.get()), (now, reply) -> reply);
  }

  private record Asking(String id, LockMode mode, boolean mayQueue, List<String> woken)
      implements Request {
    @Override
    public String name() {
      return QUEUE;
    }

    @Override
    public String description() {
      return "";
    }

    @Override
    public void wake() {
      woken.add(id);
    }
  }

  private final class ScriptedTicket extends QueueTicket {
    ScriptedTicket(Request request) {
      super(request, room, QUEUE);
    }

    @Override
    protected CompletionStage<Arrival> join(boolean list) {
      return call(
          () -> {
            QueueEntry entry = add(request().id(), request().mode());
            return new Arrival(entry, entry.position(), list ? read(entries().stream()) : null);
          });
    }

    @Override
    protected CompletionStage<Reading> list() {
      return call(() -> read(entries().stream()));
    }

    @Override
    protected CompletionStage<Reading> probe(List<QueueEntry> ahead) {
      return call(
          () ->
              read(
                  entries().stream()
                      .filter(
                          each -> each.isSame(own()) || ahead.stream().anyMatch(each::isSame))));
    }

    @Override
    protected boolean hasSessionEnded() {
      return false;
    }

    @Override
    protected OptionalLong recentValidity() {
      return OptionalLong.of(Long.MAX_VALUE);
    }

    @Override
    protected CompletionStage<Renewal> confirm() {
      return call(
          () ->
              entries.containsKey(own().key())
                  ? Renewal.validUntil(Long.MAX_VALUE)
                  : Renewal.gone());
    }

    @Override
    protected CompletionStage<Renewal> confirmWithOthers() {
      return confirm();
    }

    @Override
    protected CompletionStage<?> rewrite(LockMode mode, String description) {
      return call(() -> ScriptedQueue.this.amend(request().id(), mode));
    }

    @Override
    protected CompletionStage<Boolean> remove() {
      return call(() -> delete(request().id()));
    }

    @Override
    protected TokenOffset tokenOffset() {
      return new ScriptedOffset();
    }
  }

  private final class ScriptedOffset extends TokenOffset {
    @Override
    protected CompletionStage<Long> revision() {
      return call(() -> revision);
    }

    @Override
    protected CompletionStage<Stored> read() {
      return call(() -> offset);
    }

    @Override
    protected CompletionStage<Boolean> compareAndSet(Stored expected, byte[] value) {
      return call(
          () -> {
            boolean isUnchanged = offset.equals(expected);
            if (isUnchanged) {
              setOffset(Long.parseLong(new String(value, UTF_8)));
            }
            return isUnchanged;
          });
    }
  }
}
