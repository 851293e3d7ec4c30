package dev.latchkey.internal.deadlock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latchkey.Deadlock;
import dev.latchkey.Participant;
import dev.latchkey.internal.deadlock.Wait.Held;
import dev.latchkey.internal.deadlock.Wait.Obstacle;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A deadlock that notes suggest. It is a true one if {@link #isVouchedFor}. Immutable. */
final class Cycle implements Deadlock {
  private static final int ID_BYTES = 10;

  private final List<CycleMember> members = new ArrayList<>();
  private final String id;
  private final boolean isVouchedFor;

  Cycle(Set<Wait> waits, Map<Wait, List<Obstacle>> obstacles) {
    List<Held> holds =
        waits.stream()
            .flatMap(wait -> requireNonNull(obstacles.get(wait)).stream())
            .flatMap(obstacle -> obstacle.holds().stream())
            .filter(held -> waits.contains(held.by()))
            .distinct()
            .toList();
    Map<Wait, List<Held>> holdsByWait = holds.stream().collect(Collectors.groupingBy(Held::by));
    // By one order that all clients share. A and B vouch for their cycle, C joins it, and A vouches
    // for the larger one. B may still fail for the first, but then never vouches for the second.
    // Or B has vouched for the second, and has given up the first. So C does not fail as well.
    String victim =
        waits.stream()
            .filter(wait -> wait.note.mayBreak())
            .map(Wait::id)
            .max(Comparator.naturalOrder())
            .orElse(null);
    for (Wait wait : waits) {
      SortedMap<String, Participant> held = new TreeMap<>();
      requireNonNull(holdsByWait.get(wait)).forEach(each -> held.put(each.name(), each.holder()));
      members.add(
          new CycleMember(
              wait.note,
              Collections.unmodifiableMap(held),
              Optional.ofNullable(requireNonNull(obstacles.get(wait)).get(0).writerAhead()),
              wait.id().equals(victim)));
    }
    this.id = digest(members);
    this.isVouchedFor = holds.stream().allMatch(held -> held.vouchesFor().equals(id));
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public List<Member> members() {
    return List.copyOf(members);
  }

  /** Returns the members, the victim first. */
  List<CycleMember> victimFirst() {
    return members.stream().sorted(Comparator.comparing(member -> !member.isVictim())).toList();
  }

  boolean isVouchedFor() {
    return isVouchedFor;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Cycle cycle && id.equals(cycle.id);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  @Override
  public String toString() {
    return ("Deadlock " + id + " of " + members.size())
        + (members.size() == 1 ? " thread:" : " threads:")
        + members.stream().map(member -> "\n" + member).collect(Collectors.joining());
  }

  private static String digest(List<CycleMember> members) {
    String text =
        members.stream()
            .map(one -> one.note().id() + " " + one.writerAhead().map(Participant::id).orElse(""))
            .sorted()
            .collect(Collectors.joining("\n"));
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return HexFormat.of().formatHex(digest, 0, ID_BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }
}
