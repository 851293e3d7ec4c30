package dev.latchkey.internal.engine;

import dev.latchkey.LockActivity;
import dev.latchkey.LockEvent;
import dev.latchkey.internal.events.HoldEvents;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A client's holds and waits, read when a listener asks. For any thread but the loop's. */
record Activity(Acquisitions acquisitions) implements LockActivity {
  @Override
  public List<LockEvent> holds() {
    return read(
        () ->
            acquisitions.handles().all().stream()
                .filter(Handle::isHeld)
                .flatMap(Handle::events)
                .distinct()
                .map(HoldEvents::asEvent));
  }

  @Override
  public List<LockEvent> waits() {
    return read(() -> acquisitions.underWay().flatMap(Acquisition::asEvent));
  }

  @Override
  public boolean isClosed() {
    return acquisitions.store().isClosing();
  }

  private List<LockEvent> read(Supplier<Stream<LockEvent>> events) {
    return acquisitions.handles().loop().call(() -> events.get().toList()).stream()
        .sorted(Comparator.comparing(LockEvent::elapsed).reversed())
        .toList();
  }
}
