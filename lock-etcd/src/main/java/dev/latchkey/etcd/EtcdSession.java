package dev.latchkey.etcd;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.session.SessionWaiters;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.StoreContext;
import io.etcd.jetcd.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** What all of a client's requests share, and the groups that they are spread over. */
final class EtcdSession {
  final Layout layout;
  final StoreContext context;
  final EtcdCommands commands;
  final SessionWaiters waiters = new SessionWaiters();
  final Transactions transactions;
  final KeyRewriter rewrites;
  final NamespaceWatch watch;

  private final List<LeaseGroup> groups = new ArrayList<>();
  private final AtomicReference<CompletionStage<Void>> lastMove =
      new AtomicReference<>(completedFuture(null));

  EtcdSession(Client client, Layout layout, StoreContext context) {
    this.layout = layout;
    this.context = context;
    this.commands = new EtcdCommands(client, layout, context);
    this.transactions = new Transactions(commands, layout, context);
    this.rewrites = new KeyRewriter(commands, context);
    this.watch = new NamespaceWatch(client.getWatchClient(), layout, waiters, context);
  }

  /** Takes the first lease, so that the first request need not. */
  CompletionStage<Long> start() {
    LeaseGroup first = enterGroup();
    first.leave();
    return first.lease.id();
  }

  /** Counts a request into the oldest group that has room, so that later ones drain. */
  synchronized LeaseGroup enterGroup() {
    for (LeaseGroup group : groups) {
      if (group.tryEnter()) {
        return group;
      }
    }
    groups.add(new LeaseGroup(this));
    return enterGroup();
  }

  /** Drops a group that is empty and not the oldest, and returns whether it did. */
  synchronized boolean dropIfSpare(LeaseGroup group) {
    return group.isEmpty() && groups.indexOf(group) > 0 && groups.remove(group);
  }

  /** Drops a group whose lease is gone, and has its requests find that out. */
  void dropLost(LeaseGroup group) {
    synchronized (this) {
      groups.remove(group);
    }
    waiters.sessionEnded();
  }

  /** Moves one group's keys at a time, so that no renewal waits behind all the client's keys. */
  CompletionStage<?> moveInTurn(Supplier<CompletionStage<?>> move) {
    CompletableFuture<Void> ended = new CompletableFuture<>();
    return requireNonNull(lastMove.getAndSet(ended))
        .thenCompose(turn -> move.get())
        .whenComplete((moved, failure) -> ended.complete(null));
  }

  /** Stops the watch and revokes every lease. */
  CompletionStage<?> close() {
    watch.close();
    List<LeaseGroup> all;
    synchronized (this) {
      all = List.copyOf(groups);
    }
    return Stages.all(all.stream().map(group -> group.lease.revoke()));
  }
}
