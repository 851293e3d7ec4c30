package dev.latchkey.internal.admin;

import dev.latchkey.LockMode;
import dev.latchkey.Participant;
import dev.latchkey.internal.client.Descriptions;
import dev.latchkey.internal.client.WaitNote;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Printable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A request in the store, with its description read. */
public final class StoredParticipant implements Participant {
  private final Occupant occupant;
  private final Map<String, String> fields;

  public StoredParticipant(Occupant occupant) {
    this.occupant = occupant;
    this.fields =
        occupant.isForeign()
            ? Map.of(Descriptions.OWNER, occupant.description())
            : Descriptions.parse(occupant.description());
  }

  @Override
  public String id() {
    return occupant.id();
  }

  @Override
  public LockMode mode() {
    return occupant.mode();
  }

  @Override
  public boolean isForeign() {
    return occupant.isForeign();
  }

  @Override
  public Optional<String> owner() {
    return text(Descriptions.OWNER);
  }

  @Override
  public Optional<String> host() {
    return text(Descriptions.HOST);
  }

  @Override
  public OptionalLong pid() {
    return number(Descriptions.PID);
  }

  @Override
  public Optional<String> thread() {
    return text(Descriptions.THREAD);
  }

  @Override
  public Optional<Instant> since() {
    return number(Descriptions.SINCE).stream().mapToObj(Instant::ofEpochMilli).findAny();
  }

  @Override
  public OptionalLong token() {
    // After a local pass the store knows only the grant's first token, and the description has
    // ours.
    OptionalLong described = number(Descriptions.TOKEN);
    return described.isPresent() ? described : occupant.token();
  }

  @Override
  public Optional<Duration> timeLeft() {
    return occupant.timeLeft();
  }

  @Override
  public Optional<String> place() {
    return text(Descriptions.PLACE);
  }

  @Override
  public int waitersBehind() {
    // The limit keeps a sum of these from overflowing, whatever the store holds.
    return (int) Math.min(1_000_000, number(Descriptions.BEHIND).orElse(0));
  }

  @Override
  public boolean isRetained() {
    return Descriptions.RETAINED.equals(fields.get(Descriptions.RETAIN));
  }

  @Override
  public List<String> waitsFor() {
    return note().map(note -> note.wanted().names()).orElse(List.of());
  }

  /** Returns what this holder's thread has said of its own wait. */
  public Optional<WaitNote> note() {
    return WaitNote.in(fields);
  }

  @Override
  public String toString() {
    if (isForeign()) {
      return "a client of another library";
    }
    String process =
        thread().map(name -> "thread " + Printable.quote(name) + " of ").orElse("")
            + "process "
            + text(Descriptions.PID).map(Printable::escape).orElse("?")
            + host().map(name -> " on " + Printable.escape(name)).orElse("");
    return owner().map(label -> Printable.quote(label) + " (" + process + ")").orElse(process);
  }

  private Optional<String> text(String field) {
    return Optional.ofNullable(fields.get(field)).filter(text -> !text.isEmpty());
  }

  private OptionalLong number(String field) {
    return text(field).stream()
        .filter(text -> text.matches("\\d{1,18}"))
        .mapToLong(Long::parseLong)
        .findAny();
  }
}
