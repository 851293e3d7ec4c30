package dev.latchkey.redis.internal.single;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.script.Deployment;
import dev.latchkey.redis.internal.script.MasterLink;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.script.StoreSetup;
import dev.latchkey.redis.internal.topology.Masters;
import dev.latchkey.redis.internal.transport.Endpoint;
import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.redis.internal.transport.Slots;
import dev.latchkey.spi.Failures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.redisson.client.RedisAskException;
import org.redisson.client.RedisRedirectException;

/**
 * Sends each operation to the master of its slot. Each master has a link, so none delays another.
 */
final class Router {
  private static final Pattern REPLICATION_ID = Pattern.compile("master_replid:(\\w+)");

  private final StoreSetup setup;
  private final Masters masters;
  private final Consumer<MasterLink> onNewMaster;
  private final Map<Endpoint, MasterLink> links = new ConcurrentHashMap<>();

  /** Until when to keep the link to a server that a redirect has named, master or not. */
  private final Map<Endpoint, Long> redirects = new ConcurrentHashMap<>();

  private final Map<Endpoint, String> replicationIds = new ConcurrentHashMap<>();
  private Set<Endpoint> known;
  private volatile boolean closed;

  /**
   * Creates a router.
   *
   * @param onNewMaster hears, on the engine's thread, of a master that may lack writes which its
   *     predecessor confirmed
   */
  Router(StoreSetup setup, Masters masters, Consumer<MasterLink> onNewMaster) {
    this.setup = setup;
    this.masters = masters;
    this.onNewMaster = onNewMaster;
    this.known = Set.copyOf(masters.all());
  }

  CompletionStage<Reply> run(Operation operation) {
    CompletionStage<Reply> reply = on(operation.keys().slot(), link -> link.run(operation));
    return setup.deployment() == Deployment.CLUSTER
        ? reply.exceptionallyCompose(
            failure ->
                follow(
                    failure, (link, ask) -> ask ? link.runAsking(operation) : link.run(operation)))
        : reply;
  }

  /** Sends a command with one key. */
  CompletionStage<Object> command(String name, String key) {
    Object[] arguments = {key};
    return on(Slots.of(key), link -> link.command(name, arguments))
        .exceptionallyCompose(
            failure ->
                follow(
                    failure,
                    (link, ask) -> link.use(pipeline -> pipeline.send(ask, name, arguments))));
  }

  MasterLink linkOf(int slot) {
    return link(masters.of(slot));
  }

  List<MasterLink> links() {
    return masters.all().stream().map(this::link).toList();
  }

  /**
   * Closes the links to servers that are no longer masters, which fails the calls that wait for
   * them, and reports their successors. For the engine's thread.
   */
  void update() {
    Set<Endpoint> before = known;
    Set<Endpoint> current = Set.copyOf(masters.all());
    known = current;
    long now = setup.context().nanoTime();
    redirects.values().removeIf(keepUntil -> keepUntil < now);
    links.forEach(
        (server, link) -> {
          boolean wanted =
              current.contains(server)
                  || (redirects.containsKey(server) && !before.contains(server));
          if (!wanted && links.remove(server, link)) {
            replicationIds.remove(server);
            link.close();
          }
        });
    current.stream()
        .filter(server -> !before.contains(server))
        .map(this::link)
        .forEach(onNewMaster);
  }

  void close() {
    closed = true;
    links.values().forEach(MasterLink::close);
  }

  private <T> CompletionStage<T> on(int slot, Function<MasterLink, CompletionStage<T>> call) {
    return Stages.attempt(() -> call.apply(linkOf(slot)));
  }

  /** Follows one redirect. A redirected call was not run, so this is no repeat. */
  private <T> CompletionStage<T> follow(
      Throwable failure, BiFunction<MasterLink, Boolean, CompletionStage<T>> call) {
    return Failures.find(failure, RedisRedirectException.class)
        .flatMap(
            redirect ->
                masters
                    .at(redirect.getUrl())
                    .map(this::redirectedTo)
                    .map(link -> call.apply(link, redirect instanceof RedisAskException)))
        .orElseGet(() -> CompletableFuture.failedFuture(failure));
  }

  private MasterLink redirectedTo(Endpoint server) {
    long keepNanos = setup.context().lease().plus(setup.context().storeTimeout()).toNanos();
    redirects.put(server, setup.context().nanoTime() + keepNanos);
    return link(server);
  }

  private MasterLink link(Endpoint master) {
    MasterLink link =
        links.computeIfAbsent(
            master, server -> new MasterLink(setup, server, pipeline -> greet(server, pipeline)));
    if (closed) {
      link.close();
    }
    return link;
  }

  /**
   * A master can change with no change of address: by a restart from an older file, or by a
   * failover behind one host name. Either breaks the connection and gives a new replication id. No
   * call waits for this, and a user may lack the right to it.
   */
  private CompletionStage<?> greet(Endpoint server, Pipeline pipeline) {
    CompletableFuture<Object> replication = pipeline.send("INFO", "replication");
    replication.thenAccept(
        info -> {
          Matcher id = REPLICATION_ID.matcher(info.toString());
          String former = id.find() ? replicationIds.put(server, id.group(1)) : null;
          if (former != null && !former.equals(id.group(1))) {
            setup.context().schedule(Duration.ZERO, () -> onNewMaster.accept(link(server)));
          }
        });
    // Where nobody else says who the master is, a replica must lose to the name's other addresses.
    return masters.failsOver()
        ? CompletableFuture.completedFuture(pipeline)
        : replication.exceptionally(hidden -> "").thenAccept(Router::refuseReplica);
  }

  private static void refuseReplica(Object info) {
    if (info.toString().contains("role:slave")) {
      throw new IllegalArgumentException("the server is a replica; name its master");
    }
  }
}
