package dev.latchkey.tck.flawed;

import dev.latchkey.spi.StoreContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A thread and a socket, which make one call to the {@link FlawedServer} at a time. */
final class FlawedConnection {
  private final Flaw flaw;
  private final InetSocketAddress server;
  private final StoreContext context;
  private final ExecutorService thread = Executors.newSingleThreadExecutor(FlawedStore::daemon);
  private volatile Wire wire;

  FlawedConnection(Flaw flaw, InetSocketAddress server, StoreContext context) {
    this.flaw = flaw;
    this.server = server;
    this.context = context;
  }

  CompletionStage<List<String>> call(List<?> words) {
    var reply = CompletableFuture.supplyAsync(() -> exchange(words), thread);
    return flaw == Flaw.CALLS_NEED_THE_COMMON_POOL ? reply.thenApplyAsync(same -> same) : reply;
  }

  void close() {
    if (flaw != Flaw.LEAKS_ITS_THREAD) {
      thread.shutdownNow();
    }
    disconnect();
  }

  private List<String> exchange(List<?> words) {
    try {
      Wire open = wire;
      if (open == null) {
        var socket = new Socket(server.getHostString(), server.getPort());
        socket.setSoTimeout((int) context.storeTimeout().toMillis());
        open = new Wire(socket);
        wire = open;
      }
      open.send(words);
      return open.receive();
    } catch (IOException e) {
      if (flaw != Flaw.NEVER_RECONNECTS) {
        disconnect();
      }
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void disconnect() {
    if (wire != null) {
      wire.close();
      wire = null;
    }
  }
}
