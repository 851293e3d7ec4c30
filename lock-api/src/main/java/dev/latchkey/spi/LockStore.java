package dev.latchkey.spi;

import dev.latchkey.Guarantee;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection to a store, which keeps a first-come, first-served queue of requests for
 * each name. A request is granted when no live request ahead of it conflicts with it.
 *
 * <p>The engine owns reentrancy, deadlines, retries, renewal and loss. It asks this of every method
 * here and on {@link Ticket}, except {@link #close}:
 *
 * <ul>
 *   <li><b>Never block.</b> Calls come one at a time, from any thread, I/O threads included. A
 *       stage may complete on any thread, and the engine may call back in from that thread before
 *       {@code complete} returns, so hold no lock while completing one or calling {@link
 *       Request#wake()}.
 *   <li><b>A failed stage means "outcome unknown".</b> The engine tries again, so a store does not.
 *       Fail with {@link StoreRefusedException} where trying again cannot help.
 *   <li>The engine stops waiting after {@link StoreContext#storeTimeout()}, though the call may
 *       still take effect later.
 *   <li>A name is data: well-formed Unicode of 1 to {@value #MAX_NAME_BYTES} UTF-8 bytes, control
 *       characters included.
 * </ul>
 */
public interface LockStore extends AutoCloseable {
  /** The longest name that a store sees: a user's 512 bytes and a suffix of the engine's. */
  int MAX_NAME_BYTES = 544;

  /** Returns the object through which one request is driven. Does no I/O. */
  Ticket ticket(Request request);

  /**
   * Takes a claim unless a live one exists. Claims are apart from locks of the same name, outlive
   * the client, and are removed in time once they have expired.
   *
   * @param id makes the call repeatable: it gives true if the live claim has this id. It is up to
   *     64 of {@code A-Z a-z 0-9 . _ : -}.
   * @param keep the least time for which to keep the claim, by the store's clock. Past the store's
   *     limit, fail with a {@link StoreRefusedException} whose cause is an {@link
   *     IllegalArgumentException}.
   */
  CompletionStage<Boolean> claim(String name, String id, Duration keep);

  /**
   * Returns the way to describe, read and clear claims. The engine then takes claims through it. A
   * store without one still takes claims, and tells an operator that it cannot show them. Does no
   * I/O.
   */
  default Optional<ClaimStore> claims() {
    return Optional.empty();
  }

  /** Reads the live requests of a name: all holders, and the first {@code maxWaiters} waiters. */
  CompletionStage<Snapshot> inspect(String name, int maxWaiters);

  /**
   * Reads some hundreds of the names in use that start with {@code prefix}, without stalling the
   * store. A page may be empty, and may have names that are no longer in use.
   *
   * @param cursor null for the first page, then the previous page's {@link NamePage#next()}
   */
  CompletionStage<NamePage> list(String prefix, @Nullable String cursor);

  /**
   * Removes the holder whose {@link Occupant#id()} is {@code holderId}, and lets the next in line
   * go. The id is an operator's input. Gives false, and changes nothing, if it names no holder.
   */
  CompletionStage<Boolean> revoke(String name, String holderId);

  /**
   * Reads the token that a fence guard has recorded in this store for a resource, and creates
   * nothing. By default it fails with {@link UnsupportedOperationException}.
   */
  default CompletionStage<OptionalLong> fenceToken(String resource) {
    return CompletableFuture.failedFuture(
        new UnsupportedOperationException(
            "fences are read from the PostgreSQL, MySQL or Redis that has the guarded data"));
  }

  /** Gives a number no smaller than any token yet granted in the namespace, spans included. */
  CompletionStage<Long> highestToken();

  /**
   * Ensures that every request made from now on, for any name in the namespace, gets a token above
   * {@code floor}. Never lowers anything, and raises no further than it must. A bridge calls this
   * every few seconds, so that tokens also rise for names that nobody locks during a migration.
   */
  CompletionStage<Void> raiseTokenFloor(long floor);

  /**
   * Deletes all that the store keeps for this namespace alone, claims and token counters included.
   * The engine never calls this: it is for tools that made a throw-away namespace, never the empty
   * one, and have finished with it. Gives false if the store cannot do it.
   */
  default CompletionStage<Boolean> purge() {
    return CompletableFuture.completedFuture(false);
  }

  /**
   * Asks the server for its product and version, such as {@code Redis 7.2.4}. The engine never
   * calls this: it is for reports. Gives nothing if the store has no version to tell, and fails
   * with the reason if it will not tell this client.
   */
  default CompletionStage<Optional<String>> serverVersion() {
    return CompletableFuture.completedFuture(Optional.empty());
  }

  /**
   * Returns a label for the server that has a name now, in a store whose names are spread over
   * servers that fail apart. The engine limits its calls in flight for each label, so that a silent
   * server holds up only its own names. Does no I/O.
   */
  default String shardOf(String name) {
    return "";
  }

  /**
   * Returns how many names the store can work on at once, if it makes a round trip for each name
   * and has few threads or connections. The engine then keeps the calls about other names back,
   * where no timeout runs. Does no I/O.
   */
  default int maxNamesAtOnce() {
    return Integer.MAX_VALUE;
  }

  /** Returns what this store, as configured and as far as it knows now, survives. Does no I/O. */
  Set<Guarantee> guarantees();

  /**
   * Stops the store's threads and closes what it opened, never what it borrowed. May block for
   * about the store timeout. The engine has already tried to release every ticket.
   */
  @Override
  void close();
}
