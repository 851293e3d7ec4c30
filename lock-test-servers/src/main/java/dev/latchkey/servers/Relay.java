package dev.latchkey.servers;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Forwards connections, TCP or Unix, and can hold back all that is sent on them, closes included.
 */
final class Relay implements AutoCloseable {
  /** Reads the start of a connection, and returns what to send in its place. */
  interface Greeting {
    Greeting UNCHANGED = source -> ByteBuffer.allocate(0);

    ByteBuffer rewrite(SocketChannel source) throws IOException;
  }

  private static final int BUFFER_BYTES = 16 * 1024;
  private static final int REDIALS = 50;
  private static final long REDIAL_PAUSE_MILLIS = 20;

  private final ServerSocketChannel listener;
  private final SocketAddress target;
  private final Greeting greeting;
  private final Set<SocketChannel> channels = ConcurrentHashMap.newKeySet();
  private Predicate<ByteBuffer> held = first -> false;

  Relay(SocketAddress address, SocketAddress target, Greeting greeting) {
    this.target = target;
    this.greeting = greeting;
    var family =
        address instanceof UnixDomainSocketAddress
            ? StandardProtocolFamily.UNIX
            : StandardProtocolFamily.INET;
    listener = Io.get(() -> ServerSocketChannel.open(family).bind(address));
    inBackground(this::accept);
  }

  void hold() {
    hold(first -> true);
  }

  /** Holds back the connections whose start, as the {@link Greeting} gave it, passes a test. */
  synchronized void hold(Predicate<ByteBuffer> which) {
    held = which;
  }

  synchronized void resume() {
    held = first -> false;
    notifyAll();
  }

  @Override
  public void close() {
    Io.run(listener::close);
    channels.forEach(this::drop);
    resume();
  }

  private void accept() {
    try {
      while (true) {
        SocketChannel source = listener.accept();
        inBackground(() -> serve(source));
      }
    } catch (IOException expected) {
      // The relay was closed.
    }
  }

  private void serve(SocketChannel source) {
    try {
      adopt(source);
      ByteBuffer first = greeting.rewrite(source);
      awaitPassage(first);
      SocketChannel sink = dial();
      adopt(sink);
      inBackground(() -> pump(sink, source, first, ByteBuffer.allocate(0)));
      pump(source, sink, first, first.duplicate());
    } catch (IOException targetIsDown) {
      drop(source);
    }
  }

  /**
   * A ZooKeeper follower dials a new leader until it listens. Accepted here and then dropped, it
   * would give up instead, and the leader would wait for it in vain.
   */
  private SocketChannel dial() throws IOException {
    for (int redials = 0; ; redials++) {
      try {
        return SocketChannel.open(target);
      } catch (ConnectException refused) {
        if (redials == REDIALS) {
          throw refused;
        }
        Io.run(() -> Thread.sleep(REDIAL_PAUSE_MILLIS));
      }
    }
  }

  private void pump(SocketChannel source, SocketChannel sink, ByteBuffer first, ByteBuffer unsent) {
    ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).put(unsent);
    try {
      do {
        awaitPassage(first);
        buffer.flip();
        while (buffer.hasRemaining()) {
          sink.write(buffer);
        }
      } while (source.read(buffer.clear()) >= 0);
    } catch (IOException expected) {
      // One end went away, which the other learns below.
    }
    awaitPassage(first);
    drop(source);
    drop(sink);
  }

  private synchronized void awaitPassage(ByteBuffer first) {
    while (held.test(first)) {
      Io.run(this::wait);
    }
  }

  private void adopt(SocketChannel channel) throws IOException {
    channels.add(channel);
    if (!listener.isOpen()) {
      drop(channel);
    } else if (channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }
  }

  private void drop(SocketChannel channel) {
    channels.remove(channel);
    Io.run(channel::close);
  }

  private static void inBackground(Runnable task) {
    var thread = new Thread(task, "test-server-relay");
    thread.setDaemon(true);
    thread.start();
  }
}
