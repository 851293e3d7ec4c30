package dev.latchkey.redis.internal.transport;

import dev.latchkey.internal.support.FirstToConnect;
import dev.latchkey.spi.StoreContext;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.redisson.client.RedisClient;

/** One server, as something to connect to. Endpoints of one server are equal. */
@FunctionalInterface
public interface Endpoint {
  /**
   * Gives a client for each of the addresses that the server's name has now, with the credentials
   * as they are now. They are for one new connection.
   */
  CompletionStage<List<RedisClient>> clients();

  /** Connects to the first of the addresses at which {@code attempt} succeeds. */
  default <C> CompletionStage<C> connect(
      StoreContext context,
      Function<RedisClient, CompletionStage<C>> attempt,
      Consumer<C> discard) {
    return clients().thenCompose(all -> FirstToConnect.of(context, all, attempt, discard));
  }
}
