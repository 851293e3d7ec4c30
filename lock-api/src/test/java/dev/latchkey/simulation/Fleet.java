package dev.latchkey.simulation;

import dev.latchkey.internal.bridge.BridgeStore;
import dev.latchkey.spi.LockStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The stores and the clients of a run. A client that ends is replaced.
 *
 * <p>With two stores the fleet migrates as the manual says: clients of the old store run beside
 * bridged ones, then all are bridged, and then clients of the new store run beside bridged ones.
 */
final class Fleet {
  private final World world;
  private final Consumer<Client> work;
  private final List<SimulatedStore> stores;
  private final List<Client> clients = new ArrayList<>();
  private final List<Client> onOldStoreOnly = new ArrayList<>();
  private final long migrationStart;
  private long oldStoreUsedUntil;
  private boolean mayLeaveOldStore;
  private int started;

  Fleet(World world, Consumer<Client> work) {
    this.world = world;
    this.work = work;
    this.stores = world.scenario.stores().stream().map(this::newStore).toList();
    this.migrationStart = world.dice.pick(0, 1, 2) * world.scenario.duration() / 4;
    this.mayLeaveOldStore = migrationStart == 0;
  }

  void start() {
    for (int i = 0; i < world.scenario.clients(); i++) {
      startClient();
    }
    if (stores.size() > 1 && world.scenario.workers() > 0) {
      world.timeline.at(
          migrationStart,
          () -> List.copyOf(onOldStoreOnly).forEach(client -> client.process.run(client::close)));
    }
  }

  List<Client> clients() {
    return clients;
  }

  List<SimulatedStore> stores() {
    return stores;
  }

  private SimulatedStore newStore(Scenario.StoreKind kind) {
    return switch (kind) {
      case QUEUE -> new QueueServer(world);
      case RECORD -> new RecordServer(world);
      case SESSION -> new SessionServer(world);
    };
  }

  private void startClient() {
    ClientProcess process = new ClientProcess(world, ++started);
    process.atEnd(
        () -> world.timeline.after(world.dice.anyScale(world.scenario.lease()), this::startClient));
    process.run(() -> connect(process));
  }

  private void connect(ClientProcess process) {
    SimulatedStore first = stores.get(0);
    boolean mayBeUnbridged = world.scenario.workers() > 0 && world.dice.oneIn(2);
    if (stores.size() == 1) {
      open(process, connect(process, first), first);
    } else if (mayBeUnbridged && world.now() < migrationStart) {
      Client client = open(process, connect(process, first), first);
      onOldStoreOnly.add(client);
      process.atEnd(
          () -> {
            onOldStoreOnly.remove(client);
            // Its claims may last for a lease.
            oldStoreUsedUntil = world.now() + 2 * world.scenario.lease();
          });
    } else if (mayBeUnbridged && mayLeaveOldStore) {
      open(process, connect(process, stores.get(1)), stores.get(1));
    } else {
      bridge(process, first, stores.get(1));
    }
  }

  private void bridge(ClientProcess process, SimulatedStore older, SimulatedStore newer) {
    boolean levelsLastOldToken =
        onOldStoreOnly.isEmpty() && world.now() > Math.max(migrationStart, oldStoreUsedUntil);
    process.when(
        BridgeStore.start(process.context, connect(process, older), connect(process, newer)),
        (bridge, failure) -> {
          if (failure == null) {
            mayLeaveOldStore |= levelsLastOldToken;
            open(process, bridge, older);
          } else {
            world.checkExpected(failure);
            process.end();
          }
        });
  }

  private LockStore connect(ClientProcess process, SimulatedStore store) {
    world.note(process, "connects to store #", Trace.ANY_NAME, stores.indexOf(store) + 1);
    return store.connect(process.context, new Link(world, process));
  }

  private Client open(ClientProcess process, LockStore connected, SimulatedStore first) {
    Client client = new Client(world, process, connected, first);
    clients.add(client);
    process.atEnd(() -> clients.remove(client));
    process.execute(() -> work.accept(client));
    return client;
  }
}
