package dev.latchkey.redis.internal.topology;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.redisson.client.RedisClient;
import org.redisson.misc.RedisURI;

/** Knows which server is the master of what. */
public interface Masters extends AutoCloseable {
  /** Returns the master of a slot. Suppliers of one master are equal. */
  Supplier<RedisClient> of(int slot);

  /** Returns a label for the master of a slot, if slots have masters that fail apart. */
  default String shardOf(int slot) {
    return "";
  }

  /** Returns the server that a Cluster redirected to. */
  default Optional<Supplier<RedisClient>> at(RedisURI address) {
    return Optional.empty();
  }

  /** Returns every master, in an order that stays the same while they do. */
  List<Supplier<RedisClient>> all();

  /** Sets what to run, on the engine's thread, when {@link #all} has changed. */
  default void onChange(Runnable listener) {}

  /** Returns whether a replica may take the place of a master that has crashed. */
  boolean failsOver();

  @Override
  void close();

  /** One server at a fixed address. */
  record Single(Supplier<RedisClient> server, Runnable onClose) implements Masters {
    @Override
    public Supplier<RedisClient> of(int slot) {
      return server;
    }

    @Override
    public List<Supplier<RedisClient>> all() {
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
