package dev.latchkey.tck.flawed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Opens {@code flawed://host:port/FLAW}. */
public final class FlawedProvider implements LockProvider {
  @Override
  public Set<String> schemes() {
    return Set.of("flawed");
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    Flaw flaw = Flaw.valueOf(url.path());
    var store = new FlawedStore(flaw, url.endpoints(0).get(0), context);
    try {
      var ping = store.inspect("ping", 0).toCompletableFuture();
      if (flaw == Flaw.OPENS_WITH_A_COOPERATIVE_WAIT) {
        ping.thenCombine(
                new CompletableFuture<>().completeOnTimeout(0, 100, MILLISECONDS),
                (pong, later) -> pong)
            .join();
      }
      Blocking.join(ping);
      return store;
    } catch (CompletionException e) {
      store.close();
      if (flaw == Flaw.LOGS_PASSWORD) {
        System.getLogger("flawed").log(System.Logger.Level.INFO, "Tried " + url.password());
      }
      throw new LockUnavailableException("Cannot reach " + url, e);
    }
  }
}
