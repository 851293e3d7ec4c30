package dev.latchkey.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.session.BulkRenewal;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.SessionWaiters;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.Batcher.Call;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;

/** One ZooKeeper session, with everything that ends when it does. */
final class ZooKeeperSession {
  private static final Duration SWEEP_INTERVAL = Duration.ofMillis(250);

  /** The proof in {@link SessionValidity} spans four intervals, so holds get 2/3 of a timeout. */
  private static final int BEATS_PER_TIMEOUT = 15;

  /** The engine's timers end with its client, and a borrowed session lives on. */
  private static final ScheduledThreadPoolExecutor LASTING_TIMER = newLastingTimer();

  /** After a lost connection every request of a long queue may search, and one listing serves. */
  private static final int MAX_SEARCHES = 100_000;

  private record Search(String queue, String id) {}

  final Layout layout;
  final ZooKeeperCommands commands;
  final SessionValidity validity;
  final Watchdog watchdog;
  final PathBudget paths;
  final SessionWaiters waiters = new SessionWaiters();
  final QueueNodes queues;
  final BulkRenewal bulkRenewal;

  // Apart, so that a flood of one kind neither delays nor rolls back the others.
  final Transactions joins;
  final Transactions renewals;
  final Transactions amendments;
  final Transactions removals;

  /** One object for all, so that the driver keeps one registration for each watched node. */
  final Watcher watcher = this::onEvent;

  private final ZooKeeper handle;
  private final StoreContext context;
  private final boolean ownsConnection;
  private final Batcher<Search, List<QueueEntry>> searches;
  private volatile boolean ended;

  ZooKeeperSession(ZooKeeper handle, Layout layout, StoreContext context, Optional<OwnClient> own) {
    this.handle = handle;
    this.layout = layout;
    this.context = context;
    this.ownsConnection = own.isPresent();
    this.validity =
        new SessionValidity(handle, context, own.map(client -> client.connectedNanos(handle)));
    this.watchdog = new Watchdog(handle);
    this.paths = PathBudget.of(handle, ownsConnection);
    this.commands = new ZooKeeperCommands(handle, layout, context, validity, watchdog);
    this.queues = new QueueNodes(commands, context);
    this.joins = new Transactions(commands, context);
    this.renewals = new Transactions(commands, context);
    // The list could be too long for a borrowed client's buffer, and ignores a client's chroot.
    this.bulkRenewal =
        new BulkRenewal(
            context, ownsConnection ? commands::ownNodes : () -> completedFuture(Set.of()));
    this.amendments = new Transactions(commands, context);
    this.removals = new Transactions(commands, context);
    this.searches = Batcher.create(context, MAX_SEARCHES, 1, this::search);
  }

  boolean isOn(ZooKeeper other) {
    return handle.equals(other);
  }

  boolean hasEnded() {
    return ended || handle.getState() == ZooKeeper.States.CLOSED;
  }

  /** Until such a session is replaced, its calls fail with the reason. */
  boolean wasRefusedLogin() {
    return handle.getState() == ZooKeeper.States.AUTH_FAILED;
  }

  /** Sends a heartbeat, and returns the time until the next. */
  Duration beat() {
    Duration longest = Collections.max(List.of(context.storeTimeout(), Watchdog.PATIENCE));
    Duration interval =
        Collections.min(
            List.of(validity.timeout().dividedBy(BEATS_PER_TIMEOUT), longest.dividedBy(2)));
    // A borrowed client's connection is the application's, and is left alone.
    if (ownsConnection) {
      watchdog.beat(interval);
    }
    commands.sync();
    return interval;
  }

  /** Ends the holds of a session that has been replaced, or is about to be closed. */
  void end() {
    ended = true;
    reportIfEnded();
  }

  void reportIfEnded() {
    if (hasEnded()) {
      waiters.sessionEnded();
    }
  }

  /** Finds what a request made with a create whose reply was lost. */
  CompletionStage<List<QueueEntry>> find(String queue, String id) {
    return searches.submit(new Search(queue, id));
  }

  /** Repeats a removal until it succeeds or the session ends, since nothing else would expire. */
  void sweep(Supplier<CompletionStage<Boolean>> removal) {
    Runnable attempt =
        () ->
            removal
                .get()
                .whenComplete(
                    (found, failure) -> {
                      if (failure != null && !hasEnded() && !wasRefusedLogin()) {
                        sweep(removal);
                      }
                    });
    if (ownsConnection) {
      context.schedule(SWEEP_INTERVAL, attempt);
    } else {
      LASTING_TIMER.schedule(attempt, SWEEP_INTERVAL.toMillis(), MILLISECONDS);
    }
  }

  /** Has a thread only while there is something to sweep. */
  private static ScheduledThreadPoolExecutor newLastingTimer() {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(
            1,
            task -> {
              Thread thread = new Thread(task, "latchkey-zookeeper-sweep");
              thread.setDaemon(true);
              return thread;
            });
    timer.setKeepAliveTime(2 * SWEEP_INTERVAL.toMillis(), MILLISECONDS);
    timer.allowCoreThreadTimeOut(true);
    return timer;
  }

  private CompletionStage<?> search(List<Call<Search, List<QueueEntry>>> batch) {
    Map<String, List<Call<Search, List<QueueEntry>>>> byQueue =
        batch.stream().collect(Collectors.groupingBy(call -> call.input().queue));
    return Stages.all(
        byQueue.entrySet().stream().map(each -> search(each.getKey(), each.getValue())));
  }

  private CompletionStage<Void> search(String queue, List<Call<Search, List<QueueEntry>>> calls) {
    return Stages.orFail(
        calls,
        commands
            .settledEntries(queue)
            .thenAccept(
                children -> {
                  Map<String, List<QueueEntry>> byId =
                      Layout.entries(queue, children).stream()
                          .collect(Collectors.groupingBy(Layout::idOf));
                  calls.forEach(
                      call -> call.complete(byId.getOrDefault(call.input().id, List.of())));
                }));
  }

  private void onEvent(WatchedEvent event) {
    switch (event.getType()) {
      case NodeDeleted -> waiters.removed(event.getPath());
      case None -> reportIfEnded();
      default -> waiters.changed(event.getPath());
    }
  }
}
