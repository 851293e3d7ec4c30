package dev.latchkey.bench.stores;

import java.time.Duration;
import java.util.function.Function;

/**
 * A contender's client, with connections of its own, as one process of an application has.
 *
 * @param mutexes gives the lock of a name
 * @param fairMutexes gives the lock of a name that is granted in order of arrival
 * @param retaining gives the locks whose grants are retained for a time, if the client can do that
 * @param disconnect closes the client
 */
public record Connected(
    Function<String, Mutex> mutexes,
    Function<String, Mutex> fairMutexes,
    Function<Duration, Function<String, Mutex>> retaining,
    Mutex.Step disconnect) {
  /** Describes a client that has one kind of lock. */
  public Connected(Function<String, Mutex> mutexes, Mutex.Step disconnect) {
    this(mutexes, mutexes, time -> mutexes, disconnect);
  }
}
