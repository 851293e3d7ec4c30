package dev.latchkey.zookeeper;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.QueueRead;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.OpResult.GetDataResult;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * The driver's calls on one session, as stages. The server runs them in the order sent. They go to
 * the session's own handle, since Curator would repeat them on the next session.
 */
final class ZooKeeperCommands {
  static final int ANY_VERSION = -1;

  private final ZooKeeper handle;
  private final Layout layout;
  private final StoreContext context;
  private final SessionValidity validity;
  private final Watchdog watchdog;
  private final ListingGuard listings;

  ZooKeeperCommands(
      ZooKeeper handle,
      Layout layout,
      StoreContext context,
      SessionValidity validity,
      Watchdog watchdog) {
    this.handle = handle;
    this.layout = layout;
    this.context = context;
    this.validity = validity;
    this.watchdog = watchdog;
    this.listings = new ListingGuard(handle, context, this::countChildren);
  }

  static boolean is(Throwable failure, Code... codes) {
    return Failures.find(failure, KeeperException.class)
        .filter(error -> List.of(codes).contains(error.code()))
        .isPresent();
  }

  /** Gives true if a write succeeds, and false if it fails with one of these codes. */
  static CompletionStage<Boolean> unless(CompletionStage<?> write, Code... codes) {
    return write
        .thenApply(done -> true)
        .exceptionallyCompose(
            failure -> is(failure, codes) ? completedFuture(false) : failedFuture(failure));
  }

  static Optional<GetDataResult> asNode(OpResult result) {
    return result instanceof GetDataResult node ? Optional.of(node) : Optional.empty();
  }

  static List<String> asChildren(OpResult result) {
    return result instanceof OpResult.GetChildrenResult found ? found.getChildren() : List.of();
  }

  static byte[] dataOf(GetDataResult node) {
    return requireNonNullElse(node.getData(), new byte[0]);
  }

  /** Returns how many requests' writes fit in one transaction. */
  int maxWrites() {
    return layout.maxWrites();
  }

  /** Runs a transaction. Unlike a read or a sync, it takes a majority, so it proves the session. */
  CompletionStage<List<OpResult>> write(List<Op> ops) {
    long sentNanos = context.nanoTime();
    CompletableFuture<List<OpResult>> reply = new CompletableFuture<>();
    handle.multi(
        ops,
        (code, path, unused, results) -> {
          ended(code, sentNanos);
          if (code == Code.OK.intValue()) {
            validity.committed(sentNanos);
            reply.complete(results);
          } else {
            reply.completeExceptionally(error(code, ops.get(0).getPath()));
          }
        },
        null);
    return reply;
  }

  /** Runs a transaction that makes a child of {@code folder}, which it makes first if need be. */
  CompletionStage<List<OpResult>> writeIn(String folder, List<Op> ops) {
    return write(ops)
        .exceptionallyCompose(
            failure ->
                is(failure, Code.NONODE)
                    ? createFolder(folder).thenCompose(done -> writeIn(folder, ops))
                    : failedFuture(failure));
  }

  CompletionStage<Boolean> createFolder(String path) {
    if (path.length() <= 1) {
      return failedFuture(
          new StoreRefusedException("The ZooKeeper client's chroot does not exist", null));
    }
    return unless(
        writeIn(QueueEntry.parentOf(path), List.of(layout.createFolder(path))), Code.NODEEXISTS);
  }

  /** Gives the revision and the time of a write that changes nothing. */
  CompletionStage<Stat> now() {
    String clock = layout.clock();
    List<Op> ops =
        List.of(
            layout.create(clock, new byte[0], CreateMode.PERSISTENT),
            Op.setData(clock, new byte[0], ANY_VERSION),
            Op.delete(clock, ANY_VERSION));
    return writeIn(layout.root(), ops)
        .thenApply(results -> ((OpResult.SetDataResult) results.get(1)).getStat());
  }

  /** Reads as of one instant. A node that is missing is no failure. */
  CompletionStage<List<OpResult>> read(List<Op> ops) {
    CompletableFuture<List<OpResult>> reply = new CompletableFuture<>();
    handle.multi(
        ops,
        (code, path, unused, results) -> {
          watchdog.answered();
          if (results == null) {
            reply.completeExceptionally(error(code, ops.get(0).getPath()));
            return;
          }
          for (int i = 0; i < results.size(); i++) {
            if (results.get(i) instanceof OpResult.ErrorResult failed
                && failed.getErr() != Code.NONODE.intValue()) {
              reply.completeExceptionally(error(failed.getErr(), ops.get(i).getPath()));
            }
          }
          reply.complete(results);
        },
        null);
    return reply;
  }

  /** Reads a node. The watcher is left on it only if it exists. */
  CompletionStage<Optional<GetDataResult>> node(String path, @Nullable Watcher watcher) {
    CompletableFuture<Optional<GetDataResult>> reply = new CompletableFuture<>();
    handle.getData(
        path,
        watcher,
        (code, same, unused, data, stat) -> {
          watchdog.answered();
          if (code == Code.OK.intValue()) {
            reply.complete(Optional.of(new GetDataResult(data, stat)));
          } else if (code == Code.NONODE.intValue()) {
            reply.complete(Optional.empty());
          } else {
            reply.completeExceptionally(error(code, path));
          }
        },
        null);
    return reply;
  }

  /** Ends when a node's only child has company or goes, or when the connection changes. */
  CompletionStage<?> untilNotAlone(String path) {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    handle.getChildren(
        path,
        event -> ended.complete(true),
        (int code, String same, Object unused, List<String> children) -> {
          if (code != Code.OK.intValue() || children.size() != 1) {
            ended.complete(true);
          }
        },
        null);
    return ended;
  }

  /** Gives the paths of this session's ephemeral nodes. */
  CompletionStage<Set<String>> ownNodes() {
    CompletableFuture<Set<String>> reply = new CompletableFuture<>();
    handle.getEphemerals(
        (code, unused, paths) -> {
          if (code == Code.OK.intValue()) {
            reply.complete(new HashSet<>(paths));
          } else {
            reply.completeExceptionally(error(code, layout.root()));
          }
        },
        null);
    return reply;
  }

  CompletionStage<List<String>> children(String path) {
    return read(List.of(Op.getChildren(path))).thenApply(results -> asChildren(results.get(0)));
  }

  /** Goes to the leader and back. It takes no majority and no disk. */
  CompletionStage<Void> sync() {
    long sentNanos = context.nanoTime();
    CompletableFuture<Void> reply = new CompletableFuture<>();
    handle.sync(
        layout.root(),
        (code, path, unused) -> {
          ended(code, sentNanos);
          if (code == Code.OK.intValue()) {
            validity.answered(sentNanos);
            reply.complete(null);
          } else {
            reply.completeExceptionally(error(code, layout.root()));
          }
        },
        null);
    return reply;
  }

  /** Lists a node's children once this server has caught up with the leader. */
  CompletionStage<List<String>> latestChildren(String path) {
    return sync().thenCombine(children(path), (done, children) -> children);
  }

  /**
   * Lists a queue once every earlier write of this session has been committed or never will be. A
   * sync would not do: a create sent through a follower can still await its majority when the
   * client has moved to the leader, which can be set to answer a sync at once.
   */
  CompletionStage<List<String>> settledEntries(String queue) {
    return unless(write(List.of(Op.check(queue, ANY_VERSION))), Code.NONODE)
        .thenCombine(listings.list(queue, () -> children(queue)), (done, children) -> children);
  }

  CompletionStage<Boolean> deleteTree(String path) {
    return latestChildren(path)
        .thenCompose(
            children -> Stages.all(children.stream().map(child -> deleteTree(path + "/" + child))))
        .thenCompose(emptied -> unless(write(List.of(Op.delete(path, ANY_VERSION))), Code.NONODE))
        .thenApply(found -> true);
  }

  /** Lists a queue and reads the token offset, as of one instant. */
  CompletionStage<QueueRead> listing(String queue) {
    return listings
        .list(queue, () -> read(List.of(Op.getChildren(queue), Op.getData(layout.tokenOffset()))))
        .thenApply(
            results ->
                new QueueRead(
                    Layout.entries(queue, asChildren(results.get(0))),
                    Layout.offsetIn(results.get(1)),
                    0));
  }

  /** Reads the token offset, and no entries. */
  CompletionStage<QueueRead> offsetAlone() {
    return read(List.of(Op.getData(layout.tokenOffset())))
        .thenApply(results -> new QueueRead(List.of(), Layout.offsetIn(results.get(0)), 0));
  }

  private CompletionStage<Integer> countChildren(String path) {
    return node(path, null)
        .thenApply(found -> found.map(node -> node.getStat().getNumChildren()).orElse(0));
  }

  private void ended(int code, long sentNanos) {
    watchdog.answered();
    if (code == Code.CONNECTIONLOSS.intValue()) {
      validity.connectionLost(sentNanos);
    }
  }

  private static Exception error(int number, String path) {
    KeeperException error = KeeperException.create(Code.get(number), path);
    String advice =
        switch (error.code()) {
          case AUTHFAILED, SESSIONCLOSEDREQUIRESASLAUTH ->
              "authentication failed; check the user and password";
          case NOAUTH ->
              "no permission for " + path + "; check the user, the password and the ACLs";
          case INVALIDACL -> "the ACL is not valid; acl=creator needs credentials";
          case NOCHILDRENFOREPHEMERALS -> "the name belongs to an ephemeral node that is no lock";
          case QUOTAEXCEEDED -> "the quota for " + path + " is used up";
          case UNIMPLEMENTED -> "Latchkey needs version 3.6 or later";
          default -> null;
        };
    return advice == null
        ? error
        : new StoreRefusedException("ZooKeeper refused: " + advice, error);
  }
}
