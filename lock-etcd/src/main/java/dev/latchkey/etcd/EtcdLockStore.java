package dev.latchkey.etcd;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.queue.QueueEntry;
import dev.latchkey.internal.queue.QueueStore;
import dev.latchkey.internal.queue.Stages;
import dev.latchkey.internal.queue.TokenOffset;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.PathNames;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.DeleteOption;
import io.etcd.jetcd.options.GetOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Locks on etcd. */
final class EtcdLockStore extends QueueStore {
  private final Layout layout;
  private final StoreContext context;
  private final Runnable closeClient;
  private final Commands commands;
  private final Claims claims;
  private final Session session;

  private EtcdLockStore(Client client, Layout layout, StoreContext context, Runnable closeClient) {
    this.layout = layout;
    this.context = context;
    this.closeClient = closeClient;
    this.session = new Session(client, layout, context);
    this.commands = session.commands;
    this.claims = new Claims(commands, context);
  }

  static LockStore open(
      String where, Client client, Layout layout, StoreContext context, Runnable closeClient) {
    EtcdLockStore store = new EtcdLockStore(client, layout, context, closeClient);
    store.connect(where, context, store.session::start);
    return store;
  }

  @Override
  public Ticket ticket(Request request) {
    return new EtcdTicket(request, session);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return claims.claim(layout.claim(name), id, keep);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    // The names "." and ".." are not stored as longer names that start with them are.
    String start =
        layout.root() + (prefix.matches("\\.\\.?") ? "" : PathNames.encodePrefix(prefix));
    GetOption page =
        GetOption.builder()
            .withRange(Layout.endOf(start))
            .withKeysOnly(true)
            .withLimit(PAGE_SIZE)
            .build();
    return commands
        .read(Op.get(Layout.startOf(requireNonNullElse(cursor, start)), page))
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
    // A claim's lease would outlast its key, for as long as the claim was to be kept.
    return commands
        .read(Op.get(Layout.bytes(layout.claims()), keys))
        .thenCompose(found -> Stages.all(found.getKvs().stream().map(this::endClaim)))
        .thenCompose(ended -> commands.onlyIf(Op.delete(Layout.bytes(layout.root()), all)));
  }

  @Override
  public void close() {
    awaitBriefly(session.close(), context);
    closeClient.run();
  }

  @Override
  protected CompletionStage<Front> front(String name, int waiters) {
    String queue = layout.queue(name);
    return commands
        .read(Layout.getQueue(queue))
        .thenApply(
            found -> {
              List<Seat> seats =
                  Layout.inQueue(queue, found.getKvs())
                      .map(EtcdLockStore::seat)
                      .sorted(Comparator.comparingLong(Seat::createdAt))
                      .toList();
              return new Front(seats, seats.size());
            });
  }

  @Override
  protected CompletionStage<Boolean> evict(Seat seat) {
    return commands.onlyIf(
        Layout.delete(seat.key()), Layout.createdAt(seat.key(), seat.createdAt()));
  }

  @Override
  protected TokenOffset tokenOffset() {
    return session.tokenOffset;
  }

  private static Seat seat(KeyValue stored) {
    return new Seat(Layout.keyOf(stored), stored.getCreateRevision(), Layout.occupant(stored));
  }

  /** Skips the rest of a queue, whose keys end before the character after the slash. */
  private String cursorAfter(String key) {
    return layout.nameOf(key).isPresent() ? QueueEntry.parentOf(key) + "0" : key + "\0";
  }

  private CompletionStage<Boolean> endClaim(KeyValue claim) {
    return commands
        .onLease(leases -> leases.revoke(claim.getLease()))
        .handle((revoked, expiredMeanwhile) -> revoked != null);
  }
}
