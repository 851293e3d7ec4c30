package dev.latchkey.spi;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The claims of a {@link LockStore}, in a form that operators can read and clear. They are the same
 * claims that {@link LockStore#claim} takes, and the rules for that interface's methods apply here.
 */
public interface ClaimStore {
  /**
   * Does {@link LockStore#claim}, and keeps a description with a claim that it wins.
   *
   * @param description says who asks: up to 2,000 printable ASCII characters, with no space. It is
   *     the same whenever the id is, and may be empty.
   */
  CompletionStage<Boolean> take(String name, String id, Duration keep, String description);

  /** Reads the live claim of a name. */
  CompletionStage<Optional<StoredClaim>> inspect(String name);

  /** Does for claimed names what {@link LockStore#list} does for locks. */
  CompletionStage<NamePage> list(String prefix, @Nullable String cursor);

  /**
   * Removes the live claim of a name if it has this id, and never one that has replaced it. The id
   * is an operator's input. Gives false, and changes nothing, if there is no such claim.
   */
  CompletionStage<Boolean> clear(String name, String id);
}
