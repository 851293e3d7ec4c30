package dev.latchkey.internal.memory;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Request;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A request in the store. Guarded by its {@link MemoryServer}. */
final class Entry {
  final String key;
  final Request request;
  final long order;
  final CompletableFuture<Boolean> wanted = new CompletableFuture<>();
  LockMode mode;
  String description;
  long expiresAt;

  /** The first token of its grant, or zero while it waits. */
  long token;

  Entry(String key, Request request, long order) {
    this.key = key;
    this.request = request;
    this.order = order;
    this.mode = request.mode();
    this.description = request.description();
  }

  Occupant toOccupant(long now) {
    Occupant occupant =
        Occupant.of(request.id(), mode, description)
            .withTimeLeft(Duration.ofNanos(expiresAt - now));
    return token == 0 ? occupant : occupant.withToken(token);
  }
}
