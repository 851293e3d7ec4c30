package dev.latchkey.simulation;

import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import java.util.Optional;

/** A store's server. Its clock is the true time. */
interface SimulatedStore {
  /** Returns what a provider would give a client that reaches this store over a link. */
  LockStore connect(StoreContext context, Link link);

  /** Returns whether a request has a place in the store. */
  boolean has(Request request);

  /** Describes something that the store keeps for a name, if it keeps anything. */
  Optional<String> residue();
}
