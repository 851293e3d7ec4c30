package dev.latchkey.bench.measure;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/**
 * A loopback proxy that stands for distance. Bytes leave half a round trip after they came, however
 * many are on their way, so it delays a pipeline without throttling it. It can also fall silent.
 */
public final class DelayLine implements AutoCloseable {
  /** Bytes on their way. None at all means the end of the stream. */
  private record Parcel(long dueNanos, SocketChannel sink, ByteBuffer bytes) {}

  /** One direction of one connection. */
  private static final class Flow {
    final SocketChannel source;
    final SocketChannel sink;
    final boolean isFromClient;
    final AtomicLong bytesRead = new AtomicLong();

    Flow(SocketChannel source, SocketChannel sink, boolean isFromClient) {
      this.source = source;
      this.sink = sink;
      this.isFromClient = isFromClient;
    }
  }

  private final long oneWayNanos;
  private final AtomicLong bytesPassed = new AtomicLong();
  private final AtomicLong messagesPassed = new AtomicLong();
  private final Queue<Flow> requests = new ConcurrentLinkedQueue<>();
  private final Set<SocketChannel> deaf = ConcurrentHashMap.newKeySet();
  private final UnaryOperator<ByteBuffer> replyFilter;
  private volatile long silentUntilNanos = System.nanoTime();
  private final Selector selector = Selector.open();
  private final Queue<Closeable> channels = new ConcurrentLinkedQueue<>();
  private final BlockingQueue<Parcel> parcels = new LinkedBlockingQueue<>();
  private final ByteBuffer inbox = ByteBuffer.allocateDirect(64 * 1024);
  private final List<Integer> ports = new ArrayList<>();
  private final ExecutorService threads = Executors.newFixedThreadPool(2);

  /** Opens a port for each server. */
  public DelayLine(List<Integer> serverPorts, Duration roundTrip) throws IOException {
    this(serverPorts, roundTrip, false);
  }

  /**
   * Opens a port for each server.
   *
   * @param translates whether the servers tell clients of each other, as Redis's do under Sentinel
   *     and in a Cluster, so that their replies must be made to name the line's ports
   */
  public DelayLine(List<Integer> serverPorts, Duration roundTrip, boolean translates)
      throws IOException {
    oneWayNanos = roundTrip.toNanos() / 2;
    for (int serverPort : serverPorts) {
      ServerSocketChannel listener = ServerSocketChannel.open().bind(loopback(0), 1024);
      channels.add(listener);
      listener
          .configureBlocking(false)
          .register(selector, SelectionKey.OP_ACCEPT, loopback(serverPort));
      ports.add(listener.socket().getLocalPort());
    }
    replyFilter = translates ? new PortTranslation(serverPorts, ports) : UnaryOperator.identity();
    threads.execute(this::receive);
    threads.execute(this::deliver);
  }

  /** Returns the port that leads to each server. */
  public List<Integer> ports() {
    return ports;
  }

  /** Returns how many bytes have passed, either way. */
  public long bytes() {
    return bytesPassed.get();
  }

  /** Returns in how many pieces they came. Messages that are sent together count as one. */
  public long messages() {
    return messagesPassed.get();
  }

  /** Lets nothing through for a time. What was sent meanwhile arrives afterwards. */
  public void silenceFor(Duration outage) {
    silentUntilNanos = System.nanoTime() + outage.toNanos();
  }

  /**
   * Watches for a time, and then drops for good all that is sent, either way, on the connection on
   * which clients sent most. Neither end is told.
   */
  public void silenceBusiestAfter(Duration watch) throws InterruptedException {
    requests.forEach(flow -> flow.bytesRead.set(0));
    Thread.sleep(watch.toMillis());
    Flow busiest =
        Collections.max(requests, Comparator.comparingLong(flow -> flow.bytesRead.get()));
    if (busiest.bytesRead.get() == 0) {
      throw new IllegalStateException("No client sent anything through the line");
    }
    deaf.addAll(List.of(busiest.source, busiest.sink));
  }

  @Override
  public void close() throws IOException {
    selector.close();
    threads.shutdownNow();
    channels.forEach(DelayLine::drop);
  }

  private void receive() {
    try {
      while (true) {
        selector.select(this::serve);
      }
    } catch (ClosedSelectorException | CancelledKeyException expected) {
      // The line was closed.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void serve(SelectionKey key) {
    if (key.channel() instanceof ServerSocketChannel listener) {
      accept(listener, (SocketAddress) key.attachment());
      return;
    }
    Flow flow = (Flow) key.attachment();
    boolean ended;
    try {
      ended = flow.source.read(inbox.clear()) < 0;
    } catch (IOException reset) {
      ended = true;
    }
    if (ended) {
      key.cancel();
    }
    if ((ended || inbox.position() > 0) && !deaf.contains(flow.sink)) {
      flow.bytesRead.addAndGet(inbox.position());
      bytesPassed.addAndGet(inbox.position());
      messagesPassed.incrementAndGet();
      ByteBuffer bytes = ByteBuffer.allocate(inbox.position()).put(inbox.flip()).flip();
      parcels.add(
          new Parcel(
              System.nanoTime() + oneWayNanos,
              flow.sink,
              flow.isFromClient ? bytes : replyFilter.apply(bytes)));
    }
  }

  private void accept(ServerSocketChannel listener, SocketAddress serverAddress) {
    try {
      SocketChannel client = listener.accept();
      if (client != null) {
        channels.add(client);
        SocketChannel server = SocketChannel.open(serverAddress);
        channels.add(server);
        Flow toServer = new Flow(client, server, true);
        requests.add(toServer);
        forward(toServer);
        forward(new Flow(server, client, false));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void forward(Flow flow) throws IOException {
    flow.source.setOption(StandardSocketOptions.TCP_NODELAY, true);
    flow.source.configureBlocking(false).register(selector, SelectionKey.OP_READ, flow);
  }

  private void deliver() {
    try {
      while (true) {
        Parcel parcel = parcels.take();
        Pause.until(parcel.dueNanos());
        Pause.until(silentUntilNanos);
        send(parcel.sink(), parcel.bytes());
      }
    } catch (InterruptedException expected) {
      // The line was closed.
    }
  }

  private static void send(SocketChannel sink, ByteBuffer bytes) {
    try {
      if (!bytes.hasRemaining()) {
        sink.shutdownOutput();
      }
      while (bytes.hasRemaining()) {
        sink.write(bytes);
      }
    } catch (IOException expected) {
      // That end has gone, as reading from it will tell the other.
    }
  }

  private static void drop(Closeable channel) {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }
}
