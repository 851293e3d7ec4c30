package dev.latchkey.internal.request;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request in the store, at any stage of its life. It passes hints to whoever has it now. */
public final class StoreRequest implements Request {
  private final Requests requests;
  private final String id;
  private final String name;
  private final LockMode mode;
  private final boolean mayQueue;
  private final boolean mayBeRetained;
  private final String description;
  private final Supplier<String> describer;
  private @Nullable Ticket ticket;
  private @Nullable RequestUpdater updater;
  private boolean hasPlace;
  private boolean isGranted;
  private Runnable onHint = () -> {};

  /** Creates a request with a new id. {@code describer} says who is behind it, at any time. */
  public StoreRequest(
      Requests requests,
      String name,
      LockMode mode,
      boolean mayQueue,
      boolean mayBeRetained,
      Supplier<String> describer) {
    this.requests = requests;
    this.id = requests.context().nextId();
    this.name = name;
    this.mode = mode;
    this.mayQueue = mayQueue;
    this.mayBeRetained = mayBeRetained;
    this.describer = describer;
    this.description = describer.get();
  }

  /** Replaces the stored description, if the request lasts long enough for anyone to read it. */
  public void describeLater() {
    updater().describeLater();
  }

  /** Replaces the stored description of a request that has lasted long already. */
  public void describeSoon() {
    updater().describeSoon();
  }

  /** Replaces the stored description, which other clients are waiting to read. */
  public void describeNow() {
    updater().describeNow();
  }

  String describeAnew() {
    return describer.get();
  }

  RequestUpdater updater() {
    if (updater == null) {
      updater = new RequestUpdater(requests.context(), this);
    }
    return updater;
  }

  boolean isDowngraded() {
    return updater != null && updater.isDowngraded();
  }

  /** Says that nobody is behind this request any more. */
  void stopUpdating() {
    if (updater != null) {
      updater.stop();
    }
  }

  /** Notes that the store has queued or granted this request. */
  void placed(boolean granted) {
    hasPlace = true;
    isGranted = granted;
  }

  boolean hasPlace() {
    return hasPlace;
  }

  boolean isGranted() {
    return isGranted;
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
  public boolean mayBeRetained() {
    return mayBeRetained;
  }

  @Override
  public String description() {
    return description;
  }
}
