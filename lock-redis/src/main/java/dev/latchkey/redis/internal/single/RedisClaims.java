package dev.latchkey.redis.internal.single;

import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.StoredClaim;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Claims, each a key that expires, on the master of its slot. */
record RedisClaims(RedisStore store) implements ClaimStore {
  @Override
  public CompletionStage<Boolean> take(String name, String id, Duration keep, String description) {
    String claimant = Operation.claimant(id, description);
    return store.router.run(Operation.claim(key(name), claimant, 0, keep)).thenApply(Reply::isOk);
  }

  @Override
  public CompletionStage<Optional<StoredClaim>> inspect(String name) {
    return store.router.run(Operation.inspectClaim(key(name))).thenApply(Reply::toClaim);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return store.list(store.setup.keys().ofClaims(), prefix, cursor);
  }

  @Override
  public CompletionStage<Boolean> clear(String name, String id) {
    return store.router.run(Operation.clearClaim(key(name), id)).thenApply(Reply::isOk);
  }

  private String key(String name) {
    return store.setup.keys().claim(name);
  }
}
