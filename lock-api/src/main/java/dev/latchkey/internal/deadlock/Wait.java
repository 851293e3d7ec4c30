package dev.latchkey.internal.deadlock;

import dev.latchkey.Participant;
import dev.latchkey.internal.client.WaitNote;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thread's wait, as the notes on its holds show it. Waits compare by identity. */
final class Wait {
  /** One name's holder, which is this wait's thread. The copies of a note may differ in age. */
  record Held(String name, Participant holder, Wait by, String vouchesFor) {}

  /**
   * What keeps a wait from one of its names. It cannot have the name while any of the holds lasts.
   *
   * @param writerAhead the request between a reader and holds that it could otherwise share
   */
  record Obstacle(List<Held> holds, @Nullable Participant writerAhead) {}

  final WaitNote note;

  Wait(WaitNote note) {
    this.note = note;
  }

  String id() {
    return note.id();
  }
}
