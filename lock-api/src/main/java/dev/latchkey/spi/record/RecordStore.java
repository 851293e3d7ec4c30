package dev.latchkey.spi.record;

import dev.latchkey.spi.StoreRefusedException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection to a store of records. A record is a text under a key, with a version
 * that changes on every write.
 *
 * <ul>
 *   <li>A <b>key</b> is up to {@value #MAX_KEY_LENGTH} of {@code a-z 0-9 -}, and begins and ends
 *       with a letter or a digit. It includes the namespace.
 *   <li>A <b>text</b> is printable ASCII and line feeds, and is never empty. Store it as it is.
 *   <li>A <b>version</b> is 1 to {@value #MAX_VERSION_LENGTH} ASCII characters of the provider's
 *       choice. <b>A key never has the same version twice, even after it was deleted.</b>
 * </ul>
 *
 * <p>No method but {@link #close} may block: run a driver that does on {@link DriverThreads}. Calls
 * are made one at a time, from any thread, and many may be unanswered at once, also for one key. A
 * stage may complete on any thread.
 *
 * <p>A failed stage means "outcome unknown", and is the answer to every error, throttling included.
 * The call is made again after a pause, so turn the driver's own retries off. Fail with {@link
 * StoreRefusedException} where trying again cannot help.
 */
public interface RecordStore extends AutoCloseable {
  /** The longest key. */
  int MAX_KEY_LENGTH = 128;

  /** The longest version. */
  int MAX_VERSION_LENGTH = 128;

  /**
   * Makes the store ready, for instance by checking the server's version and creating a table.
   * {@link RecordLocks#open} calls this once, before anything else, and allows it the connect
   * timeout.
   */
  default CompletionStage<?> prepare() {
    return CompletableFuture.completedFuture(true);
  }

  /**
   * Reads a record, or finds that there is none. The answer must reflect every write that any
   * client had seen before this call, so it cannot come from a cache or a replica that lags.
   */
  CompletionStage<Optional<StoredRecord>> read(String key);

  /**
   * Writes a record if its version is still {@code expected}, in one atomic step.
   *
   * @param expected null to write only if there is no record. A version never matches a record that
   *     is absent.
   * @return the new version, or nothing if the condition was false and nothing was written
   */
  CompletionStage<Optional<String>> write(String key, @Nullable String expected, String text);

  /**
   * Deletes a record if its version is still {@code expected}, in one atomic step. Gives false if
   * it has another version or is absent.
   */
  CompletionStage<Boolean> delete(String key, String expected);

  /**
   * Reads about a hundred of the records whose keys start with {@code prefix}, in any order. The
   * pages together must have every record that exists from the first call to the last, even if
   * others are deleted meanwhile. A page may be empty.
   *
   * @param cursor null for the first page, then the previous page's {@link RecordPage#next()}
   */
  CompletionStage<RecordPage> list(String prefix, @Nullable String cursor);

  /**
   * Asks the store for its time, which it must read between this call and the answer. Never give
   * the client's own. A busy client asks about once a second.
   */
  CompletionStage<Instant> time();

  /**
   * Returns the store's limits and guarantees. For any thread, and does no I/O. The guarantees may
   * change as the provider learns more; the rest is read once.
   */
  RecordTraits traits();

  /** Does {@link dev.latchkey.spi.LockStore#serverVersion}. */
  default CompletionStage<Optional<String>> serverVersion() {
    return CompletableFuture.completedFuture(Optional.empty());
  }

  /**
   * Starts to report the keys of records that any client writes or deletes, if the store can. A
   * report may come from any thread, and may be lost or repeated. Called once.
   *
   * @param prefix with which every key of interest starts
   */
  default void watch(String prefix, Consumer<String> changed) {}

  /**
   * Says that a request of this client waits for a record to change, and is repeated at least about
   * once a second until none does. A provider whose {@link #watch} is costly may run it only while
   * these calls come. It should then report the awaited keys whenever the watch starts.
   */
  default void awaiting(String key) {}

  /**
   * Stops the store's threads and closes what it opened, never what it borrowed. May block for
   * about the store timeout. A call that is made during or after this may fail in any way.
   */
  @Override
  void close();
}
