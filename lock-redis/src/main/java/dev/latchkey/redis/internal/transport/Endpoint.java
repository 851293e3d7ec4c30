package dev.latchkey.redis.internal.transport;

import java.util.concurrent.CompletionStage;
import org.redisson.client.RedisClient;

/** One server, as something to connect to. Endpoints of one server are equal. */
@FunctionalInterface
public interface Endpoint {
  /**
   * Gives a client for one new connection. It is a new one each time, because a client looks its
   * host up only once, and keeps the password that it was made with.
   */
  CompletionStage<RedisClient> client();
}
