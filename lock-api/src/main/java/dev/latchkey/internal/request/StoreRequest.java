package dev.latchkey.internal.request;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import org.jspecify.annotations.Nullable;

/** One request in the store, at any stage of its life. It passes hints to whoever has it now. */
public final class StoreRequest implements Request {
  private final Requests requests;
  private final String id;
  private final String name;
  private final LockMode mode;
  private final boolean mayQueue;
  private final String description;
  private @Nullable Ticket ticket;
  private Runnable onHint = () -> {};

  /** Creates a request with a new id. */
  public StoreRequest(
      Requests requests, String name, LockMode mode, boolean mayQueue, String description) {
    this.requests = requests;
    this.id = requests.context().nextId();
    this.name = name;
    this.mode = mode;
    this.mayQueue = mayQueue;
    this.description = description;
  }

  /**
   * Made on first use, inside a store call, so that a provider that throws only fails that call.
   */
  Ticket ticket() {
    if (ticket == null) {
      ticket = requests.store().ticket(this);
    }
    return ticket;
  }

  boolean hasReachedStore() {
    return ticket != null;
  }

  CallScheduler scheduler() {
    return requests.schedulerFor(name);
  }

  void onHint(Runnable action) {
    onHint = action;
  }

  @Override
  public void wake() {
    requests.context().loop().execute(() -> onHint.run());
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public LockMode mode() {
    return mode;
  }

  @Override
  public boolean mayQueue() {
    return mayQueue;
  }

  @Override
  public String description() {
    return description;
  }
}
