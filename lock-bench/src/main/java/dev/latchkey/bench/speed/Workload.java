package dev.latchkey.bench.speed;

import dev.latchkey.bench.stores.Connected;
import dev.latchkey.bench.stores.Contender;
import dev.latchkey.bench.stores.Mutex;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** A pattern of {@code lock()} and {@code unlock()} calls. */
public enum Workload {
  SOLO(1, 1),
  SPREAD(1, 32),
  HOT(4, 8),
  HOT_FAIR(4, 8),
  HOT_WORK(4, 8),
  HOT_DELAY(4, 8),
  SOLO_RETAIN(1, 1),
  ALTERNATE(2, 1),
  ALTERNATE_RETAIN(2, 1),
  AFFINE(4, 1);

  /** Those that run at default settings. The others are about retained grants. */
  static final List<Workload> DEFAULTS = List.of(SOLO, SPREAD, HOT, HOT_FAIR, HOT_WORK, HOT_DELAY);

  /** The work of {@link #HOT_WORK}, and the round trip of {@link #HOT_DELAY}. */
  static final Duration ONE_MILLISECOND = Duration.ofMillis(1);

  private final int clients;
  private final int threadsPerClient;

  Workload(int clients, int threadsPerClient) {
    this.clients = clients;
    this.threadsPerClient = threadsPerClient;
  }

  boolean admits(Contender.Role role) {
    return switch (this) {
      case HOT_FAIR -> role != Contender.Role.PEER;
      case SOLO_RETAIN, AFFINE -> role != Contender.Role.FLOOR;
      case ALTERNATE, ALTERNATE_RETAIN -> role == Contender.Role.LATCHKEY;
      default -> true;
    };
  }

  boolean isDelayed() {
    return this == HOT_DELAY || this == AFFINE;
  }

  boolean alternates() {
    return this == ALTERNATE || this == ALTERNATE_RETAIN;
  }

  /** Returns a client's locks as this workload uses them. Peers have no way to retain. */
  Function<String, Mutex> mutexesOf(Connected client) {
    return switch (this) {
      case HOT_FAIR -> client.fairMutexes();
      case SOLO_RETAIN -> client.retaining().apply(Duration.ofSeconds(1));
      case AFFINE -> client.retaining().apply(Duration.ofMinutes(1));
      case ALTERNATE_RETAIN -> client.retaining().apply(Duration.ofMillis(100));
      default -> client.mutexes();
    };
  }

  int clients(Contender.Role role) {
    return runsAlone(role) ? 1 : clients;
  }

  int threadsPerClient(Contender.Role role) {
    return runsAlone(role) ? 1 : threadsPerClient;
  }

  /** The floor excludes nobody, so on one name it stands for a lock with no cost of waiting. */
  private boolean runsAlone(Contender.Role role) {
    return role == Contender.Role.FLOOR && this != SPREAD;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
