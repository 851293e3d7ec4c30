package dev.latchkey.internal.support;

import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import java.net.SocketException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Connects to one of a name's addresses. They are tried in order, and the next one begins as soon
 * as the last has failed or been silent for a moment.
 *
 * @param <A> an address
 * @param <C> a connection
 */
public final class FirstToConnect<A, C> {
  private static final Duration HEAD_START = Duration.ofMillis(250);

  private final StoreContext context;
  private final Iterator<A> untried;
  private final Function<A, CompletionStage<C>> connect;
  private final Consumer<C> discard;
  private final CompletableFuture<C> winner = new CompletableFuture<>();
  private int notFailed;
  private @Nullable Throwable mostTelling;

  private FirstToConnect(
      StoreContext context,
      List<A> addresses,
      Function<A, CompletionStage<C>> connect,
      Consumer<C> discard) {
    this.context = context;
    this.untried = addresses.iterator();
    this.notFailed = addresses.size();
    this.connect = connect;
    this.discard = discard;
  }

  /** Gives the first connection that is made, and discards later ones. Fails if all fail. */
  public static <A, C> CompletionStage<C> of(
      StoreContext context,
      List<A> addresses,
      Function<A, CompletionStage<C>> connect,
      Consumer<C> discard) {
    if (addresses.size() == 1) {
      return connect.apply(addresses.get(0));
    }
    FirstToConnect<A, C> race = new FirstToConnect<>(context, addresses, connect, discard);
    race.tryNext();
    return race.winner;
  }

  private void tryNext() {
    A address = next();
    if (address == null) {
      return;
    }
    context.schedule(HEAD_START, this::tryNext);
    Stages.attempt(() -> connect.apply(address))
        .whenComplete(
            (connection, failure) -> {
              if (failure != null) {
                Throwable last = noteFailure(failure);
                if (last != null) {
                  winner.completeExceptionally(last);
                }
                tryNext();
              } else if (!winner.complete(connection)) {
                discard.accept(connection);
              }
            });
  }

  private synchronized @Nullable A next() {
    return !winner.isDone() && untried.hasNext() ? untried.next() : null;
  }

  /** A wrong password at 127.0.0.1 says more than that nobody listens at ::1. */
  private synchronized @Nullable Throwable noteFailure(Throwable failure) {
    if (mostTelling == null || Failures.find(mostTelling, SocketException.class).isPresent()) {
      mostTelling = failure;
    }
    return --notFailed == 0 ? mostTelling : null;
  }
}
