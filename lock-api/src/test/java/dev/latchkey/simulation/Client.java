package dev.latchkey.simulation;

import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.internal.engine.EngineClient;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;

/** A real engine in a simulated process. */
final class Client {
  final ClientProcess process;
  final EngineClient locks;
  final OpenStore store;

  /** The store in which its requests queue first: under a bridge, the old one. */
  final SimulatedStore firstStore;

  /** How many of its calls, holds and releases have yet to end. */
  int unfinished;

  private final World world;

  Client(World world, ClientProcess process, LockStore connected, SimulatedStore firstStore) {
    this.world = world;
    this.process = process;
    this.firstStore = firstStore;
    this.store =
        new OpenStore(
            process.context, new ObservedStore(connected, this::observe), "the simulated store");
    this.locks = new EngineClient(store, process, patience -> {});
    process.atEnd(() -> world.histories().forEach(history -> history.forget(this)));
  }

  /** Closes the client in order, and then ends its process. */
  void close() {
    if (!store.isClosing()) {
      world.count(Count.CLOSES);
      world.note(process, "closes", Trace.ANY_NAME, 0);
      process.when(
          locks.drain(),
          (done, failure) -> {
            if (failure != null) {
              world.failBy(failure);
            }
            process.execute(process::end);
          });
    }
  }

  private Ticket observe(Request request, Ticket ticket) {
    return new ObservedTicket(world, this, world.history(request.name()), request, ticket);
  }
}
