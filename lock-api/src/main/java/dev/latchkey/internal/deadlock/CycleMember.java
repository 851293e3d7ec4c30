package dev.latchkey.internal.deadlock;

import dev.latchkey.Deadlock;
import dev.latchkey.LockMode;
import dev.latchkey.Participant;
import dev.latchkey.internal.client.Places;
import dev.latchkey.internal.client.WaitNote;
import dev.latchkey.spi.Printable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** One thread of a {@link Cycle}. */
record CycleMember(
    WaitNote note,
    Map<String, Participant> holds,
    Optional<Participant> writerAhead,
    boolean isVictim)
    implements Deadlock.Member {
  @Override
  public List<String> waitsFor() {
    return note.wanted().names();
  }

  @Override
  public LockMode mode() {
    return note.mode();
  }

  @Override
  public Instant since() {
    return Instant.ofEpochMilli(note.sinceMillis());
  }

  @Override
  public Optional<String> place() {
    return Optional.of(note.place()).filter(text -> !text.isEmpty());
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder("  ").append(holds.values().iterator().next());
    text.append(isVictim ? ", whose wait fails" : "");
    holds.forEach(
        (name, holder) ->
            text.append("\n    holds ")
                .append(holder.mode() == LockMode.SHARED ? "the read lock of " : "")
                .append(Printable.quote(name))
                .append(where(holder.place())));
    return text.append("\n    waits for ")
        .append(mode() == LockMode.SHARED ? "the read lock of " : "")
        .append(note.wanted())
        .append(writerAhead.map(writer -> " behind a writer, " + writer).orElse(""))
        .append(where(place()))
        .toString();
  }

  private static String where(Optional<String> place) {
    return place.stream()
        .flatMap(Places::lines)
        .map(line -> "\n      " + Printable.escape(line))
        .collect(Collectors.joining());
  }
}
