package dev.latchkey.redis.internal.redlock;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.script.KeyScan;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.MasterLink;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Snapshot;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts together what Redlock's nodes each know, for operators. */
final class RedlockViews {
  private final Quorum quorum;

  RedlockViews(Quorum quorum) {
    this.quorum = quorum;
  }

  CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return quorum
        .askAll(Operation.inspect(quorum.setup.keys().lock(name), maxWaiters))
        .thenApply(
            tally ->
                merge(
                    tally.answers().values().stream().map(Reply::toSnapshot).toList(), maxWaiters));
  }

  /**
   * Scans one node after another, until any majority includes one of them. A cursor has the nodes
   * that are done, then the one being scanned, then where that scan stands.
   */
  CompletionStage<NamePage> list(Keys keys, String prefix, @Nullable String cursor) {
    if (cursor == null) {
      return nextCursor(List.of()).thenCompose(first -> list(keys, prefix, first));
    }
    List<String> words = List.of(cursor.split(" ", -1));
    List<RedlockNode> nodes =
        words.subList(0, words.size() - 1).stream()
            .map(index -> quorum.nodes.get(Integer.parseInt(index)))
            .toList();
    List<RedlockNode> done = nodes.subList(0, nodes.size() - 1);
    MasterLink link = nodes.get(done.size()).link;
    return KeyScan.step(link, keys.pattern(prefix), words.get(nodes.size()))
        .thenCompose(
            scan ->
                absentFrom(done, keys, scan.names(keys))
                    .thenCompose(names -> page(names, nodes, scan)));
  }

  private CompletionStage<NamePage> page(
      List<String> names, List<RedlockNode> nodes, KeyScan scan) {
    if (!scan.isLast()) {
      return CompletableFuture.completedFuture(NamePage.of(names, cursor(nodes, scan.cursor())));
    }
    return nodes.size() > quorum.minority()
        ? CompletableFuture.completedFuture(NamePage.of(names, null))
        : nextCursor(nodes).thenApply(next -> NamePage.of(names, next));
  }

  /** Picks a node that has just answered, of which a majority always has one that is not done. */
  private CompletionStage<String> nextCursor(List<RedlockNode> done) {
    return quorum
        .askMajority(quorum.responsive(), node -> node.link.command("PING"))
        .thenApply(
            tally -> {
              Stream<RedlockNode> fresh =
                  tally.nodes(pong -> true).stream().filter(node -> !done.contains(node));
              return cursor(Stream.concat(done.stream(), fresh.limit(1)).toList(), KeyScan.START);
            });
  }

  private static String cursor(List<RedlockNode> nodes, String position) {
    return nodes.stream().map(node -> node.index + " ").collect(Collectors.joining()) + position;
  }

  private CompletionStage<List<String>> absentFrom(
      List<RedlockNode> nodes, Keys keys, List<String> names) {
    return Stages.all(
            names.stream()
                .map(
                    name ->
                        Stages.all(
                                nodes.stream()
                                    .map(node -> node.link.command("EXISTS", keys.main(name))))
                            .thenApply(
                                found ->
                                    found.contains(1L) ? Stream.<String>empty() : Stream.of(name))))
        .thenApply(kept -> kept.stream().flatMap(Function.identity()).toList());
  }

  private Snapshot merge(List<Snapshot> views, int maxWaiters) {
    // A hold counts if it may be on a majority, which the nodes that did not answer could complete.
    int needed = quorum.majority - (quorum.nodes.size() - views.size());
    List<Occupant> holders =
        views.stream()
            .flatMap(view -> view.holders().stream())
            .collect(Collectors.groupingBy(Occupant::id, LinkedHashMap::new, Collectors.toList()))
            .values()
            .stream()
            .filter(copies -> copies.size() >= needed)
            .map(RedlockViews::commonest)
            .toList();
    Set<String> holderIds = holders.stream().map(Occupant::id).collect(Collectors.toSet());
    List<Snapshot> longestFirst =
        views.stream()
            .map(view -> waitersIn(view, holderIds, maxWaiters))
            .sorted(Comparator.comparingInt(Snapshot::waiterCount).reversed())
            .toList();
    Snapshot queue = longestFirst.get(quorum.majority - 1);
    return Snapshot.of(holders, queue.waiters(), queue.waiterCount());
  }

  /** A node that missed a call has an older token or description than the majority. */
  private static Occupant commonest(List<Occupant> copies) {
    List<OptionalLong> tokens = copies.stream().map(Occupant::token).toList();
    List<String> descriptions = copies.stream().map(Occupant::description).toList();
    return Collections.max(
        copies,
        Comparator.<Occupant>comparingInt(copy -> Collections.frequency(tokens, copy.token()))
            .thenComparingInt(copy -> Collections.frequency(descriptions, copy.description())));
  }

  /** On one node a waiter may hold a minority, and a holder may wait to spread. */
  private static Snapshot waitersIn(Snapshot view, Set<String> holderIds, int maxWaiters) {
    List<Occupant> waiters =
        Stream.concat(view.holders().stream(), view.waiters().stream())
            .filter(occupant -> !holderIds.contains(occupant.id()))
            .toList();
    int unread = view.waiterCount() - view.waiters().size();
    return Snapshot.of(
        List.of(), waiters.stream().limit(maxWaiters).toList(), waiters.size() + unread);
  }
}
