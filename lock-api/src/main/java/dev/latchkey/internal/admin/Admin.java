package dev.latchkey.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockAdmin;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Names;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.Snapshot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The operator's view. For any thread. */
public final class Admin implements LockAdmin {
  private static final int MAX_WAITERS = 1000;

  /**
   * How many names a listing reads at once: enough to hide latency, too few to crowd out renewals.
   */
  private static final int READ_AHEAD = 64;

  private record Info(
      String name, List<Participant> holders, List<Participant> waiters, int waiterCount)
      implements LockInfo {}

  private final BlockingCalls calls;

  public Admin(OpenStore store) {
    this.calls = new BlockingCalls(store);
  }

  @Override
  public LockInfo inspect(String name) {
    return inspectAll(List.of(Names.check(name, LockStore.MAX_NAME_BYTES))).get(0);
  }

  @Override
  public Stream<LockInfo> list(String prefix) {
    if (!prefix.isEmpty()) {
      Names.check(prefix, LockStore.MAX_NAME_BYTES);
    }
    return StreamSupport.stream(new Listing(prefix), false);
  }

  @Override
  public boolean revoke(String name, String holderId) {
    Names.check(name, LockStore.MAX_NAME_BYTES);
    requireNonNull(holderId, "holderId");
    return calls.await(
        "revoke " + Printable.quote(name), calls.start(store -> store.revoke(name, holderId)));
  }

  private List<LockInfo> inspectAll(List<String> names) {
    List<CompletableFuture<Snapshot>> answers =
        names.stream().map(name -> calls.start(store -> store.inspect(name, MAX_WAITERS))).toList();
    List<LockInfo> infos = new ArrayList<>();
    for (String name : names) {
      Snapshot found = calls.await("inspect " + Printable.quote(name), answers.get(infos.size()));
      infos.add(new Info(name, read(found.holders()), read(found.waiters()), found.waiterCount()));
    }
    return infos;
  }

  private static List<Participant> read(List<Occupant> occupants) {
    return occupants.stream().<Participant>map(StoredParticipant::new).toList();
  }

  private final class Listing extends Spliterators.AbstractSpliterator<LockInfo> {
    private final String prefix;
    private final Deque<LockInfo> ready = new ArrayDeque<>();
    private List<String> unread = List.of();
    private @Nullable String cursor;
    private boolean onLastPage;

    Listing(String prefix) {
      super(Long.MAX_VALUE, NONNULL);
      this.prefix = prefix;
    }

    @Override
    public boolean tryAdvance(Consumer<? super LockInfo> action) {
      while (ready.isEmpty()) {
        if (!unread.isEmpty()) {
          readAhead();
        } else if (onLastPage) {
          return false;
        } else {
          turnPage();
        }
      }
      action.accept(ready.remove());
      return true;
    }

    private void turnPage() {
      String from = cursor;
      NamePage page = calls.await("list the locks", calls.start(store -> store.list(prefix, from)));
      unread = page.names();
      cursor = page.next();
      onLastPage = cursor == null;
    }

    private void readAhead() {
      int count = Math.min(READ_AHEAD, unread.size());
      inspectAll(unread.subList(0, count)).stream()
          .filter(info -> !info.holders().isEmpty() || info.waiterCount() > 0)
          .forEach(ready::add);
      unread = unread.subList(count, unread.size());
    }
  }
}
