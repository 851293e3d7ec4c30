package dev.latchkey.redis;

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
  final Dialer dialer;
  final Probes<R> probes;

  /** Completed once the masters are known well enough for the store to open. */
  final CompletableFuture<Boolean> found = new CompletableFuture<>();

  private volatile Runnable onChange = () -> {};

  DiscoveredMasters(StoreContext context, Dialer dialer) {
    this.context = context;
    this.dialer = dialer;
    this.probes = new Probes<>(context, dialer.seeds(), this::connector, this::question, this);
  }

  abstract Connector connector(RedisURI server);

  abstract CompletionStage<R> question(RedisURI server, Wire wire);

  /** Asks the servers whose turn it is. */
  abstract void poll();

  /** Blocks until the masters are found, and closes this if they are not. */
  final Masters start(String what) {
    try {
      long deadlineNanos = Stages.openingDeadline(context);
      probes.start(this::poll);
      Stages.awaitOpening(what, deadlineNanos, () -> found);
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
    dialer.close();
  }
}
