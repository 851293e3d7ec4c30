package dev.latchkey.servers;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Three nodes that elect a leader. Each dials each other through a relay of its own, so that one
 * can be cut off with no firewall.
 *
 * @param <N> the kind of node
 * @param <G> the concrete class, so that calls chain
 */
public abstract class Ensemble<N extends SingleServer<N>, G extends Ensemble<N, G>>
    extends ServerGroup<N, G> {
  static final int SIZE = 3;

  private record Link(SingleServer<?> from, SingleServer<?> to, Relay relay) {}

  private final List<Link> links = new ArrayList<>();
  private final Set<N> isolated = ConcurrentHashMap.newKeySet();

  Ensemble(Supplier<N> newNode) {
    super(SIZE, newNode);
  }

  abstract boolean claimsToLead(N node);

  /** Waits until exactly one node that is not down, frozen or isolated leads, and returns it. */
  public final N leader() {
    return Wait.forValue(
        "a leader of " + this,
        () -> {
          List<N> leaders =
              awake().stream()
                  .filter(node -> !isolated.contains(node) && claimsToLead(node))
                  .toList();
          return leaders.size() == 1 ? Optional.of(leaders.get(0)) : Optional.empty();
        });
  }

  /** Returns the nodes other than the {@link #leader()}. */
  public final List<N> followers() {
    N leader = leader();
    return nodes().stream().filter(node -> !node.equals(leader)).toList();
  }

  /** Cuts a node off from its peers, both ways and in silence. Clients still reach it. */
  public final void isolate(N node) {
    if (!nodes().contains(node)) {
      throw new IllegalArgumentException(node + " is not part of " + this);
    }
    isolated.add(node);
    links.stream()
        .filter(link -> link.from().equals(node) || link.to().equals(node))
        .forEach(link -> hold(link.to(), link.relay()));
  }

  /** Ends every isolation. What was held back arrives late, as after a real partition. */
  public final void heal() {
    links.forEach(link -> link.relay().resume());
    isolated.clear();
  }

  @Override
  public final void close() {
    links.forEach(link -> link.relay().close());
    super.close();
  }

  @Override
  final void awaitHealthy() {
    leader();
  }

  /** Holds back a relay that leads to a node, once either of its ends is isolated. */
  void hold(SingleServer<?> to, Relay relay) {
    relay.hold();
  }

  final boolean isIsolated(SingleServer<?> node) {
    return isolated.contains(node);
  }

  final void addLink(N from, N to, Relay relay) {
    links.add(new Link(from, to, relay));
  }
}
