package dev.latchkey.internal.view;

import dev.latchkey.ClaimInfo;
import dev.latchkey.Deadlock;
import dev.latchkey.LockInfo;
import dev.latchkey.LockMode;
import dev.latchkey.Participant;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An operator's view as maps, lists, text and numbers, for any writer of JSON. Every field is
 * always there, and null if it is not known. Scripts read these, so a field is never renamed or
 * removed.
 */
public final class Fields {
  private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

  /** Creates an object with no fields. */
  public Fields() {}

  /** Describes a lock. */
  public static Fields of(LockInfo lock) {
    return new Fields()
        .with("name", lock.name())
        .withEach("holders", lock.holders(), Fields::of)
        .withEach("waiters", lock.waiters(), Fields::of)
        .with("waiterCount", lock.waiterCount())
        .with("waitingCalls", lock.waitingCalls());
  }

  /** Describes a lock, and the claim of the same name. */
  public static Fields of(LockInfo lock, Optional<ClaimInfo> claim) {
    return of(lock).with("claim", claim.map(found -> of(found).toMap()));
  }

  /** Describes a claim. */
  public static Fields of(ClaimInfo claim) {
    return new Fields()
        .with("name", claim.name())
        .with("id", claim.id())
        .with("note", claim.note())
        .with("owner", claim.owner())
        .with("host", claim.host())
        .with("pid", claim.pid())
        .with("thread", claim.thread())
        .with("since", claim.since().map(Instant::toString))
        .with("until", claim.until().map(Instant::toString))
        .with("periodMillis", claim.period().map(Duration::toMillis));
  }

  /** Describes a deadlock. */
  public static Fields of(Deadlock deadlock) {
    return new Fields()
        .with("id", deadlock.id())
        .withEach("members", deadlock.members(), Fields::of);
  }

  /** Describes a namespace. */
  public static Fields of(Overview overview) {
    return new Fields()
        .with("lockCount", overview.lockCount())
        .with("waitingCalls", overview.waitingCalls())
        .withEach("longestHolds", overview.longestHolds(), Fields::of)
        .withEach("longestQueues", overview.longestQueues(), Fields::of)
        .withEach("deadlocks", overview.deadlocks(), Fields::of);
  }

  private static Fields of(Deadlock.Member member) {
    return new Fields()
        .withEach(
            "holds",
            member.holds().entrySet(),
            hold ->
                new Fields()
                    .with("name", hold.getKey())
                    .with("holder", of(hold.getValue()).toMap()))
        .with("waitsFor", member.waitsFor())
        .with("mode", label(member.mode()))
        .with("writerAhead", member.writerAhead().map(writer -> of(writer).toMap()))
        .with("since", member.since().toString())
        .with("place", member.place())
        .with("victim", member.isVictim());
  }

  private static Fields of(Participant who) {
    return new Fields()
        .with("id", who.id())
        .with("mode", label(who.mode()))
        .with("foreign", who.isForeign())
        .with("retained", who.isRetained())
        .with("owner", who.owner())
        .with("host", who.host())
        .with("pid", who.pid())
        .with("thread", who.thread())
        .with("since", who.since().map(Instant::toString))
        .with("token", who.token())
        .with("timeLeftMillis", who.timeLeft().map(Duration::toMillis))
        .with("place", who.place())
        .with("waitersBehind", who.waitersBehind())
        .with("waitsFor", who.waitsFor());
  }

  /** Returns the word for a mode. */
  public static String label(LockMode mode) {
    return mode.name().toLowerCase(Locale.ROOT);
  }

  /** Adds a field. An empty {@link Optional} or {@link OptionalLong} is null. */
  public Fields with(String name, Object value) {
    if (value instanceof OptionalLong number) {
      return with(name, number.stream().boxed().findAny());
    }
    fields.put(name, value instanceof Optional<?> maybe ? maybe.orElse(null) : value);
    return this;
  }

  /** Adds a field that is a list of objects. */
  public <T> Fields withEach(String name, Collection<T> items, Function<T, Fields> describe) {
    return with(name, items.stream().map(describe).map(Fields::toMap).toList());
  }

  /** Returns the fields in order. */
  public Map<String, @Nullable Object> toMap() {
    return fields;
  }
}
