package dev.latchkey.tck.flawed;

import dev.latchkey.tck.Disruption;
import dev.latchkey.tck.Partition;
import dev.latchkey.tck.StoreFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A lock server on loopback, so that the proxy and the child JVM have something to break. */
final class FlawedServer {
  static final Duration LEASE = Duration.ofSeconds(2);

  private final Flaw flaw;
  private final Ledger ledger;
  private final ServerSocket listener =
      new ServerSocket(0, 100, InetAddress.getByName("127.0.0.1"));
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> new Thread(task, "tck-flawed-server"));
  private final Queue<Wire> connections = new ConcurrentLinkedQueue<>();
  private volatile boolean down;

  private FlawedServer(Flaw flaw, Ledger ledger) throws IOException {
    this.flaw = flaw;
    this.ledger = ledger;
    threads.submit(this::acceptAll);
  }

  /** Starts two nodes on one ledger. Only a partition's holder uses the second. */
  static StoreFixture fixture(Flaw flaw) throws IOException {
    var ledger = new Ledger(flaw);
    var server = new FlawedServer(flaw, ledger);
    var minority = new FlawedServer(flaw, ledger);
    return StoreFixture.at(server.url())
        .withLease(LEASE)
        .withSlack(Duration.ofMillis(200))
        .withDeletion((namespace, name) -> ledger.delete(namespace + ":" + name))
        .withEntryCount(namespace -> ledger.entryCount())
        .withOutage(server::goDown)
        .withRestart(
            () -> {
              Runnable repair = server.goDown();
              server.connections.forEach(Wire::close);
              ledger.restart();
              return repair;
            })
        .withLeaderLoss(Disruption.of(ledger::failOver, () -> {}))
        .withPartition(
            () ->
                Partition.of(
                    minority.url(),
                    server.url(),
                    () -> {
                      ledger.partition();
                      return minority.goDown();
                    }))
        .withLeaderStall(() -> Partition.of(minority.url(), server.url(), () -> ledger::endStall))
        .withPlannedFailover(ledger::planFailover)
        .onClose(server::stop)
        .onClose(minority::stop);
  }

  private String url() {
    return "flawed://127.0.0.1:" + listener.getLocalPort() + "/" + flaw;
  }

  private Runnable goDown() {
    down = true;
    return () -> down = false;
  }

  private Void acceptAll() throws IOException {
    while (true) {
      Socket client = listener.accept();
      threads.submit(() -> serve(client));
    }
  }

  private Void serve(Socket client) throws IOException {
    try (var wire = new Wire(client)) {
      connections.add(wire);
      while (true) {
        List<String> call = wire.receive();
        if (!down) {
          wire.send(ledger.answer(call));
        } else if (flaw == Flaw.MINORITY_CONFIRMS_RENEWALS && call.get(0).equals("renew")) {
          wire.send(List.of(true));
        } else {
          return null;
        }
      }
    }
  }

  private void stop() {
    threads.shutdown();
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
