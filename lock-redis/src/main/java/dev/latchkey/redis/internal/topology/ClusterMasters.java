package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.Endpoint;
import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.Reconnector;
import dev.latchkey.redis.internal.transport.Slots;
import dev.latchkey.spi.StoreContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisException;
import org.redisson.misc.RedisURI;

/**
 * Asks a Cluster's nodes in turn, and gives each slot to the master with the highest configuration
 * epoch, as the nodes themselves do. So a node that is cut off cannot lead a client back to a
 * master that has been replaced.
 *
 * <p>A lower epoch counts in two cases: the slot's master says so itself, or the reporting node has
 * never heard of that master, as in a Cluster that was set up anew.
 */
final class ClusterMasters extends DiscoveredMasters<List<ClusterNode>> {
  private record Owner(String id, long epoch, Server server) {}

  private volatile @Nullable Owner[] owners = new Owner[Slots.COUNT];
  private volatile List<Endpoint> serving = List.of();

  /** A redirect gives a node's IP address by default, even if the node has a host name. */
  private volatile Map<RedisURI, RedisURI> hostNames = Map.of();

  private int turn;

  ClusterMasters(StoreContext context, ClientFactory factory) {
    super(context, factory);
  }

  @Override
  public Endpoint of(int slot) {
    Owner owner = owners[slot];
    if (owner == null) {
      throw new RedisException("No master of slot " + slot + " is known");
    }
    return owner.server();
  }

  @Override
  public String shardOf(int slot) {
    Owner owner = owners[slot];
    return owner == null ? "" : owner.server().label();
  }

  /** The target may be a host name, or a node that has no slot yet, so it is taken as it comes. */
  @Override
  public Optional<Endpoint> at(RedisURI target) {
    RedisURI address = factory.locate(target.getHost(), String.valueOf(target.getPort()));
    return Optional.of(server(hostNames.getOrDefault(address, address)));
  }

  @Override
  public List<Endpoint> all() {
    return serving;
  }

  @Override
  Reconnector connector(RedisURI node) {
    return new Reconnector(context, server(node), CompletableFuture::completedFuture);
  }

  @Override
  CompletionStage<List<ClusterNode>> question(RedisURI node, Pipeline pipeline) {
    return pipeline
        .send("CLUSTER", "NODES")
        .thenApply(
            reply -> {
              List<ClusterNode> nodes = ClusterNode.parse(reply);
              if (nodes.stream().allMatch(each -> each.slots().isEmpty())) {
                throw new CompletionException(
                    new IOException(pipeline + " knows of no slot's master"));
              }
              return nodes;
            });
  }

  /** One node at a time is enough, and the reply is long in a large Cluster. */
  @Override
  void poll() {
    List<RedisURI> nodes = probes.servers();
    if (!found.isDone()) {
      nodes.forEach(probes::ask);
      return;
    }
    for (int tried = 0; tried < nodes.size(); tried++) {
      turn = (turn + 1) % nodes.size();
      if (probes.ask(nodes.get(turn))) {
        return;
      }
    }
  }

  @Override
  public void onReport(RedisURI asked, List<ClusterNode> nodes) {
    Map<String, ClusterNode> byId = new HashMap<>();
    nodes.forEach(node -> byId.put(node.id(), node));
    @Nullable Owner[] next = owners.clone();
    List<RedisURI> addresses = new ArrayList<>();
    Map<RedisURI, RedisURI> named = new HashMap<>();
    for (ClusterNode node : nodes) {
      // A node learns its own address from its peers, so the only node of a Cluster has none.
      if (node.isReporter() || !node.host().isEmpty()) {
        RedisURI address = node.host().isEmpty() ? asked : factory.locate(node.host(), node.port());
        if (!node.ip().isEmpty()) {
          named.put(factory.locate(node.ip(), node.port()), address);
        }
        addresses.add(address);
        Owner claim = new Owner(node.id(), node.epoch(), server(address));
        node.slots().stream()
            .filter(slot -> replaces(claim, next[slot], byId))
            .forEach(slot -> next[slot] = claim);
      }
    }
    owners = next;
    hostNames = named;
    probes.keep(addresses);
    List<Endpoint> before = serving;
    serving = serving(next, byId);
    found.complete(true);
    if (!serving.equals(before)) {
      changed();
    }
  }

  private static boolean replaces(
      Owner claim, @Nullable Owner known, Map<String, ClusterNode> report) {
    if (known == null || claim.epoch() >= known.epoch()) {
      return true;
    }
    ClusterNode former = report.get(known.id());
    return former == null || former.isReporter();
  }

  /** Leaves out a master that is down and has no successor, so that the others stay usable. */
  private static List<Endpoint> serving(@Nullable Owner[] owners, Map<String, ClusterNode> report) {
    return IntStream.range(0, owners.length)
        .filter(slot -> slot == 0 || !Objects.equals(owners[slot], owners[slot - 1]))
        .mapToObj(slot -> owners[slot])
        .filter(Objects::nonNull)
        .filter(
            owner ->
                Optional.ofNullable(report.get(owner.id()))
                    .filter(ClusterNode::hasFailed)
                    .isEmpty())
        .map(Owner::server)
        .distinct()
        .sorted(Comparator.comparing(Server::label))
        .<Endpoint>map(server -> server)
        .toList();
  }

  /** Nodes announce IP addresses by default, while certificates often bear only the URL's names. */
  private Server server(RedisURI address) {
    Stream<RedisURI> named = factory.seeds().stream().filter(seed -> seed.isSsl() && !seed.isIP());
    List<String> certified =
        Stream.concat(Stream.of(address), named)
            .sorted(Comparator.comparing(RedisURI::isIP))
            .map(RedisURI::getHost)
            .distinct()
            .toList();
    return new Server(address, certified, factory);
  }
}
