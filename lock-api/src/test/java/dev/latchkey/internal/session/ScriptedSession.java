package dev.latchkey.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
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
final class ScriptedSession implements SessionDriver {
  private static final String QUEUE = "q";
  private static final CompletableFuture<Void> NOW = completedFuture(null);

  final SessionWaiters waiters = new SessionWaiters();
  final LockStore store = new SessionLockStore(() -> this, () -> {});

  /** How many calls have been sent to the store. */
  int calls;

  /** What a request finds when its turn comes, or null in a store whose locks all queue. */
  RequestDriver.Turn turn;

  /** The ids of the requests that were woken. */
  final List<String> woken = new ArrayList<>();

  private final Map<String, QueueEntry> entries = new HashMap<>();
  private final List<WatchEvent> unreported = new ArrayList<>();
  private TokenOffset offset = TokenOffset.ABSENT;
  private long revision;
  private CompletableFuture<Void> nextCall = NOW;
  private CompletableFuture<Void> nextReply = NOW;

  ScriptedSession() {
    waiters.watchStarted(revision);
  }

  Ticket ticket(String id, LockMode mode, boolean mayQueue) {
    return store.ticket(new Asking(id, mode, mayQueue, woken));
  }

  List<QueueEntry> entries() {
    return List.copyOf(entries.values());
  }

  /** Makes an entry, unless it exists. */
  QueueEntry add(String id, LockMode mode) {
    return entries.computeIfAbsent(
        keyOf(id), key -> new QueueEntry(key, write(WatchEvent.Kind.CREATED, key), mode));
  }

  boolean amend(String id, LockMode mode) {
    QueueEntry old = entries.get(keyOf(id));
    if (old != null) {
      entries.put(old.key(), new QueueEntry(old.key(), old.position(), mode));
      write(WatchEvent.Kind.AMENDED, old.key());
    }
    return old != null;
  }

  boolean delete(String id) {
    boolean found = entries.remove(keyOf(id)) != null;
    if (found) {
      write(WatchEvent.Kind.REMOVED, keyOf(id));
    }
    return found;
  }

  void setOffset(long value) {
    long now = write(WatchEvent.Kind.OFFSET_CHANGED, "offset");
    offset = new TokenOffset(value, now, now);
  }

  /** Lets the watch catch up. */
  void report() {
    waiters.report(List.copyOf(unreported));
    unreported.clear();
  }

  /** Starts a new watch, which never reports what the old one had not. */
  void restartWatch() {
    waiters.watchStopped();
    unreported.clear();
    waiters.watchStarted(revision);
  }

  /** Keeps the next call from the store until {@code gate} completes. */
  void delayNextCall(CompletableFuture<Void> gate) {
    nextCall = gate;
  }

  /** Lets the next call take effect, and keeps its reply until {@code gate} completes. */
  void delayNextReply(CompletableFuture<Void> gate) {
    nextReply = gate;
  }

  @Override
  public SessionWaiters waiters() {
    return waiters;
  }

  @Override
  public RequestDriver request(Request request) {
    return new ScriptedRequest(request);
  }

  @Override
  public CompletionStage<QueueHead> readHead(String name, int maxWaiters) {
    return call(
        () ->
            new QueueHead(
                entries().stream().sorted(QueueEntry.ORDER).map(ScriptedSession::inFull).toList(),
                entries.size()));
  }

  @Override
  public CompletionStage<Boolean> evict(StoredEntry entry) {
    return call(() -> delete(entry.occupant().id()));
  }

  @Override
  public CompletionStage<Long> revision() {
    return call(() -> revision);
  }

  @Override
  public CompletionStage<TokenOffset> readOffset() {
    return call(() -> offset);
  }

  @Override
  public CompletionStage<Boolean> replaceOffset(TokenOffset expected, byte[] value) {
    return call(
        () -> {
          boolean isUnchanged = offset.equals(expected);
          if (isUnchanged) {
            setOffset(Long.parseLong(new String(value, UTF_8)));
          }
          return isUnchanged;
        });
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, String cursor) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletionStage<Boolean> purge() {
    throw new UnsupportedOperationException();
  }

  private static StoredEntry inFull(QueueEntry entry) {
    return new StoredEntry(
        entry.key(),
        entry.position(),
        Occupant.of(QueueEntry.lastSegmentOf(entry.key()), entry.mode(), ""));
  }

  private static String keyOf(String id) {
    return QUEUE + "/" + id;
  }

  private long write(WatchEvent.Kind kind, String key) {
    unreported.add(new WatchEvent(kind, key, ++revision));
    return revision;
  }

  private QueueRead read(Stream<QueueEntry> found) {
    return new QueueRead(found.toList(), offset.value(), revision);
  }

  private <T> CompletionStage<T> call(Supplier<T> command) {
    waiters.lock.assertFree();
    calls++;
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

  private final class ScriptedRequest implements RequestDriver {
    private final Request request;

    ScriptedRequest(Request request) {
      this.request = request;
    }

    @Override
    public String reserveKey() {
      return keyOf(request.id());
    }

    @Override
    public CompletionStage<JoinResult> join(boolean list) {
      return call(
          () -> {
            QueueEntry entry = add(request.id(), request.mode());
            return new JoinResult(entry, entry.position(), list ? read(entries().stream()) : null);
          });
    }

    @Override
    public CompletionStage<QueueRead> readQueueThrough(long position) {
      return call(() -> read(entries().stream()));
    }

    @Override
    public CompletionStage<QueueRead> probe(QueueEntry own, List<QueueEntry> ahead) {
      return call(
          () ->
              read(
                  entries().stream()
                      .filter(each -> each.isSame(own) || ahead.stream().anyMatch(each::isSame))));
    }

    @Override
    public boolean hasTurn() {
      return turn == null;
    }

    @Override
    public CompletionStage<Turn> takeTurn() {
      return call(() -> turn);
    }

    @Override
    public boolean hasSessionEnded() {
      return false;
    }

    @Override
    public OptionalLong recentValidity() {
      return OptionalLong.of(Long.MAX_VALUE);
    }

    @Override
    public CompletionStage<Renewal> confirm(QueueEntry own) {
      return call(
          () ->
              entries.containsKey(own.key()) ? Renewal.validUntil(Long.MAX_VALUE) : Renewal.gone());
    }

    @Override
    public CompletionStage<Renewal> confirmWithOthers(QueueEntry own) {
      return confirm(own);
    }

    @Override
    public CompletionStage<?> rewrite(QueueEntry own, LockMode mode, String description) {
      return call(() -> ScriptedSession.this.amend(request.id(), mode));
    }

    @Override
    public CompletionStage<Boolean> remove() {
      return call(() -> delete(request.id()));
    }
  }
}
