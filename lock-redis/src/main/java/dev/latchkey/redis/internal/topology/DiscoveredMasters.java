package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.Opening;
import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.Reconnector;
import dev.latchkey.spi.StoreContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.redisson.misc.RedisURI;

/**
 * Masters that are found by asking servers over and over. Reports are handled on the engine's
 * thread, and the masters may be read on any.
 *
 * @param <R> what a server reports
 */
abstract class DiscoveredMasters<R> implements Masters, Probes.Listener<R> {
  final StoreContext context;
  final ClientFactory factory;
  final Probes<R> probes;

  /** Completed once the masters are known well enough for the store to open. */
  final CompletableFuture<Boolean> found = new CompletableFuture<>();

  private volatile Runnable onChange = () -> {};

  DiscoveredMasters(StoreContext context, ClientFactory factory) {
    this.context = context;
    this.factory = factory;
    this.probes = new Probes<>(context, factory.seeds(), this::connector, this::question, this);
  }

  abstract Reconnector connector(RedisURI server);

  abstract CompletionStage<R> question(RedisURI server, Pipeline pipeline);

  /** Asks the servers whose turn it is. */
  abstract void poll();

  /** Blocks until the masters are found, and closes this if they are not. */
  final Masters start(String what) {
    try {
      long deadlineNanos = Opening.deadline(context);
      probes.start(this::poll);
      Opening.await(what, deadlineNanos, () -> found);
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  final void changed() {
    onChange.run();
  }

  @Override
  public void onFailure(RedisURI server) {
    probes.commonFailure().ifPresent(found::completeExceptionally);
  }

  @Override
  public final void onChange(Runnable listener) {
    onChange = listener;
  }

  @Override
  public final boolean failsOver() {
    return true;
  }

  @Override
  public final void close() {
    probes.close();
    factory.close();
  }
}
