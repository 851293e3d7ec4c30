package dev.latchkey.bench.stores;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.bench.measure.DelayLine;
import dev.latchkey.servers.TestServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A store's real servers, and the contenders that run on them. */
public abstract class Deployment implements AutoCloseable {
  static final String HOST = "127.0.0.1";

  private final List<? extends TestServer> nodes;

  Deployment(List<? extends TestServer> nodes) {
    this.nodes = nodes;
  }

  /** Starts the servers. */
  public void start() throws Exception {
    nodes.forEach(TestServer::start);
  }

  /** Returns the port of each node. */
  public List<Integer> ports() {
    return nodes.stream().map(TestServer::port).toList();
  }

  /** Returns the servers' version, and their number if there are several. */
  public final String description() {
    return nodes.get(0).version() + (ports().size() > 1 ? ", " + ports().size() + " nodes" : "");
  }

  /** Stops every node, with its connections open. */
  public final void freeze() {
    nodes.forEach(TestServer::freeze);
  }

  /** Resumes the nodes. */
  public final void thaw() {
    nodes.forEach(TestServer::thaw);
  }

  /** Opens a proxy in front of every node. Pass its ports to {@link #url}. */
  public DelayLine line(Duration roundTrip) throws IOException {
    return new DelayLine(ports(), roundTrip);
  }

  /** Returns Latchkey with its default settings, the peers and the floor. */
  public final List<Contender> contenders() {
    List<Contender> all = new ArrayList<>();
    all.add(new Contender("latchkey", "Latchkey", Contender.Role.LATCHKEY, this::latchkey));
    all.addAll(others());
    return all;
  }

  /** Returns Latchkey's URL for nodes reached at these ports. */
  public abstract String url(List<Integer> ports);

  /** Counts the keys, nodes or rows on the fullest node, without Latchkey's help. */
  public abstract long entryCount() throws Exception;

  /** Returns the peers and the floor, of a store whose speed is measured. */
  List<Contender> others() {
    return List.of();
  }

  @Override
  public final void close() {
    nodes.forEach(TestServer::close);
  }

  static String addresses(List<Integer> ports) {
    return ports.stream().map(port -> HOST + ":" + port).collect(Collectors.joining(","));
  }

  private Connected latchkey(List<Integer> ports) {
    LockClient locks = Locks.connect(url(ports));
    return new Connected(
        name -> Mutex.of(locks.lock(name)),
        name -> Mutex.of(locks.fairLock(name)),
        time -> name -> Mutex.of(locks.lock(name).withRetain(time)),
        locks::close);
  }
}
