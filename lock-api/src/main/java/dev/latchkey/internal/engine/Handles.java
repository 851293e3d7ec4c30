package dev.latchkey.internal.engine;

import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.events.Events;
import dev.latchkey.internal.events.HoldEvents;
import dev.latchkey.internal.time.Loop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/** A client's open handles, and what they share. */
final class Handles {
  private final Context context;
  private final Events events;
  private final Executor callbacks;
  private final ThreadHandles byThread = new ThreadHandles();
  private final Set<Handle> open = new LinkedHashSet<>();

  Handles(Context context, Events events, Executor callbacks) {
    this.context = context;
    this.events = events;
    this.callbacks = callbacks;
  }

  /**
   * Makes the handle for holds that have been entered.
   *
   * @param reentered the events of the thread's own holds, if the call took nothing else
   */
  Handle open(LockSpec spec, List<Hold> holds, Caller caller, List<HoldEvents> reentered) {
    context.loop().assertCurrent();
    List<String> names = spec.needsAll() ? spec.names() : List.of(holds.get(0).name());
    List<HoldEvents> toTell =
        reentered.isEmpty() ? List.of(events.ofHold(spec, names, caller.stack())) : reentered;
    Handle handle = new Handle(this, spec, names, holds, caller.owner(), toTell);
    open.add(handle);
    handle.watch();
    return handle;
  }

  void remove(Handle closed) {
    open.remove(closed);
  }

  List<Handle> all() {
    context.loop().assertCurrent();
    return List.copyOf(open);
  }

  /** For any thread, as are the methods below. */
  ThreadHandles byThread() {
    return byThread;
  }

  Executor callbacks() {
    return callbacks;
  }

  Loop loop() {
    return context.loop();
  }

  long nextSequence() {
    return context.nextSequence();
  }
}
