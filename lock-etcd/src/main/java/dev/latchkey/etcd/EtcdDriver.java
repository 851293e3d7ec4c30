package dev.latchkey.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.RequestDriver;
import dev.latchkey.internal.session.SessionDriver;
import dev.latchkey.internal.session.SessionDriver.QueueHead;
import dev.latchkey.internal.session.SessionDriver.StoredEntry;
import dev.latchkey.internal.session.SessionLockStore;
import dev.latchkey.internal.session.SessionWaiters;
import dev.latchkey.internal.session.TokenOffset;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.internal.support.StoreLifecycle;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.DeleteOption;
import io.etcd.jetcd.options.GetOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The session kit's commands on etcd. */
final class EtcdDriver implements SessionDriver {
  private static final long NO_LEASE = 0;

  private final Layout layout;
  private final StoreContext context;
  private final EtcdCommands commands;
  private final Claims claims;
  private final EtcdSession session;
  private final Optional<OwnClient> own;

  private EtcdDriver(Client client, Layout layout, StoreContext context, Optional<OwnClient> own) {
    this.own = own;
    this.layout = layout;
    this.context = context;
    this.session = new EtcdSession(client, layout, context);
    this.commands = session.commands;
    this.claims = new Claims(commands, layout, context);
  }

  static LockStore open(
      String where, Client client, Layout layout, StoreContext context, Optional<OwnClient> own) {
    EtcdDriver driver = new EtcdDriver(client, layout, context, own);
    Runnable close =
        () -> {
          StoreLifecycle.awaitBriefly(driver.session.close(), context);
          own.ifPresent(OwnClient::close);
        };
    StoreLifecycle.connect(where, context, driver::start, close);
    return new SessionLockStore(() -> driver, close);
  }

  @Override
  public SessionWaiters waiters() {
    return session.waiters;
  }

  @Override
  public RequestDriver request(Request request) {
    return new EtcdRequest(request, session);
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
        .read(Layout.getPage(layout.root(), prefix, cursor))
        .thenApply(
            found -> {
              List<String> keys = found.getKvs().stream().map(Layout::keyOf).toList();
              List<String> names =
                  keys.stream()
                      .flatMap(key -> layout.nameOf(key).stream())
                      .filter(name -> name.startsWith(prefix))
                      .distinct()
                      .toList();
              return NamePage.of(
                  names, found.isMore() ? cursorAfter(keys.get(keys.size() - 1)) : null);
            });
  }

  @Override
  public CompletionStage<Boolean> purge() {
    if (context.namespace().isEmpty()) {
      return completedFuture(false);
    }
    DeleteOption all = DeleteOption.builder().isPrefix(true).build();
    GetOption keys = GetOption.builder().isPrefix(true).withKeysOnly(true).build();
    return commands
        .read(Op.get(Layout.bytes(layout.claims()), keys))
        .thenCompose(found -> Stages.all(found.getKvs().stream().map(claims::endLease)))
        .thenCompose(ended -> commands.onlyIf(Op.delete(Layout.bytes(layout.root()), all)));
  }

  @Override
  public CompletionStage<Optional<String>> serverVersion() {
    return own.map(OwnClient::serverVersion).orElseGet(SessionDriver.super::serverVersion);
  }

  @Override
  public CompletionStage<QueueHead> readHead(String name, int waiters) {
    String queue = layout.queue(name);
    return commands
        .read(Layout.getQueue(queue))
        .thenApply(
            found -> {
              List<StoredEntry> entries =
                  Layout.inQueue(queue, found.getKvs())
                      .map(EtcdDriver::inFull)
                      .sorted(Comparator.comparingLong(StoredEntry::createdAt))
                      .toList();
              return new QueueHead(entries, entries.size());
            });
  }

  @Override
  public CompletionStage<Boolean> evict(StoredEntry entry) {
    return commands.onlyIf(
        Layout.delete(entry.key()), Layout.createdAt(entry.key(), entry.createdAt()));
  }

  @Override
  public CompletionStage<Long> revision() {
    return commands
        .readAll(List.of(Layout.get(layout.tokenOffset())))
        .thenApply(found -> found.getHeader().getRevision());
  }

  @Override
  public CompletionStage<TokenOffset> readOffset() {
    return commands.read(Layout.get(layout.tokenOffset())).thenApply(Layout::offset);
  }

  @Override
  public CompletionStage<Boolean> replaceOffset(TokenOffset expected, byte[] value) {
    String key = layout.tokenOffset();
    return commands.onlyIf(
        Layout.put(key, value, NO_LEASE), Layout.modifiedAt(key, expected.version()));
  }

  private CompletionStage<?> start() {
    CompletionStage<Long> ready = context.isAdminOnly() ? commands.term() : session.start();
    return ready.thenCompose(answered -> commands.checkNesting());
  }

  private static StoredEntry inFull(KeyValue stored) {
    return new StoredEntry(
        Layout.keyOf(stored), stored.getCreateRevision(), Layout.occupant(stored));
  }

  /** Skips the rest of a queue, whose keys end before the character after the slash. */
  private String cursorAfter(String key) {
    return layout.nameOf(key).isPresent() ? QueueEntry.parentOf(key) + "0" : key + "\0";
  }
}
