package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.Endpoint;
import java.util.List;
import java.util.Optional;
import org.redisson.misc.RedisURI;

/** Knows which server is the master of what. */
public interface Masters extends AutoCloseable {
  /** Returns the master of a slot. */
  Endpoint of(int slot);

  /** Returns a label for the master of a slot, if slots have masters that fail apart. */
  default String shardOf(int slot) {
    return "";
  }

  /** Returns the server that a Cluster redirected to. */
  default Optional<Endpoint> at(RedisURI address) {
    return Optional.empty();
  }

  /** Returns every master, in an order that stays the same while they do. */
  List<Endpoint> all();

  /** Sets what to run, on the engine's thread, when {@link #all} has changed. */
  default void onChange(Runnable listener) {}

  /** Returns whether a replica may take the place of a master that has crashed. */
  boolean failsOver();

  @Override
  void close();

  /** One server at a fixed address. */
  record Single(Endpoint server, Runnable onClose) implements Masters {
    @Override
    public Endpoint of(int slot) {
      return server;
    }

    @Override
    public List<Endpoint> all() {
      return List.of(server);
    }

    @Override
    public boolean failsOver() {
      return false;
    }

    @Override
    public void close() {
      onClose.run();
    }
  }
}
