package dev.latchkey.tck.fault;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;

/** One proxied connection. */
final class Tunnel {
  private final Socket client;
  private final Socket server;
  private final Pipe requests;
  private final Pipe replies;

  Tunnel(Socket client, Socket server, IntConsumer onRequest) {
    this.client = client;
    this.server = server;
    requests = new Pipe(client, server, onRequest, this::reset);
    replies = new Pipe(server, client, count -> {}, this::reset);
  }

  void start(UnaryOperator<InputStream> replyFilter) {
    Daemons.start("tck-proxy", () -> pump(requests, UnaryOperator.identity()));
    Daemons.start("tck-proxy", () -> pump(replies, replyFilter));
  }

  void set(Passage forRequests, Passage forReplies) {
    // A held reply that went first could bring the next request before requests are stopped.
    if (forRequests.kind() != Passage.Kind.PASS && forReplies.kind() == Passage.Kind.PASS) {
      requests.set(forRequests);
    }
    replies.set(forReplies);
    requests.set(forRequests);
    closeIfDrained();
  }

  /** Ends the client's side only, and returns the action that sends what it had written. */
  Runnable strand() {
    set(Passage.HELD, Passage.DROPPED);
    reset(client);
    return () -> requests.set(Passage.OPEN);
  }

  boolean isOpen() {
    return !client.isClosed() || !server.isClosed();
  }

  void reset() {
    reset(client);
    reset(server);
  }

  static void reset(Socket socket) {
    try (socket) {
      socket.setSoLinger(true, 0);
    } catch (IOException expected) {
      // It was closed already.
    }
  }

  private void pump(Pipe pipe, UnaryOperator<InputStream> filter) {
    pipe.pump(filter);
    closeIfDrained();
  }

  private void closeIfDrained() {
    if (requests.isDrained() && replies.isDrained()) {
      reset();
    }
  }
}
