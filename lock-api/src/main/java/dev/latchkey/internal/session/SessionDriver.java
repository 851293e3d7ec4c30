package dev.latchkey.internal.session;

import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Request;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A store's commands, on one session. A <i>revision</i> is the number that the store gives a write.
 *
 * <p>Calls come from any thread, several at once, and must not block. Every stage must end, on any
 * thread, and a failed one means "outcome unknown".
 */
public interface SessionDriver {
  /** How many names or keys one page of {@link #list} reads. */
  int PAGE_SIZE = 500;

  /**
   * An entry in full.
   *
   * @param key its key
   * @param createdAt the revision that created it
   * @param occupant who made it
   */
  record StoredEntry(String key, long createdAt, Occupant occupant) {}

  /**
   * The start of a queue.
   *
   * @param entries the first entries, in order
   * @param length how many entries the queue has
   */
  record QueueHead(List<StoredEntry> entries, int length) {}

  /** Returns the session's one set of waiters, to which the driver reports what it watches. */
  SessionWaiters waiters();

  /** Returns the commands for one request. Does no I/O, and the result may never be used. */
  RequestDriver request(Request request);

  /** Reads all holders of a name and at least its first {@code waiters} waiters. */
  CompletionStage<QueueHead> readHead(String name, int waiters);

  /** Removes this very entry, and gives whether it was there. */
  CompletionStage<Boolean> evict(StoredEntry entry);

  /** Gives a revision that is no older than any write confirmed before this call. */
  CompletionStage<Long> revision();

  /** Reads the offset, as of no earlier than this session's last write or {@link #revision}. */
  CompletionStage<TokenOffset> readOffset();

  /** Stores an offset, and gives false instead if the stored one is not {@code expected}. */
  CompletionStage<Boolean> replaceOffset(TokenOffset expected, byte[] value);

  /** Does {@link LockStore#claim}. */
  CompletionStage<Boolean> claim(String name, String id, Duration keep);

  /** Does {@link LockStore#claims}. */
  default Optional<ClaimStore> claims() {
    return Optional.empty();
  }

  /** Does {@link LockStore#list}. */
  CompletionStage<NamePage> list(String prefix, @Nullable String cursor);

  /** Does {@link LockStore#purge}. */
  CompletionStage<Boolean> purge();

  /** Does {@link LockStore#serverVersion}. */
  default CompletionStage<Optional<String>> serverVersion() {
    return CompletableFuture.completedFuture(Optional.empty());
  }
}
