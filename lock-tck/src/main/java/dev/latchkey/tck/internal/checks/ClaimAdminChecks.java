package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockAdmin;
import dev.latchkey.LockClient;
import dev.latchkey.LockInfo;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Inconclusive;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rule 8.4. */
final class ClaimAdminChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.VISIBLE_CLAIMS,
              'a',
              BUSY,
              "a claim shows who took it and for how long",
              ClaimAdminChecks::inspect),
          check(
              Rule.VISIBLE_CLAIMS,
              'b',
              BUSY,
              "claims are listed by a prefix of plain text, apart from locks",
              ClaimAdminChecks::listing),
          check(
              Rule.VISIBLE_CLAIMS,
              'c',
              BUSY,
              "a cleared claim can be won again, and a repeat misses the new one",
              ClaimAdminChecks::clear),
          check(
              Rule.VISIBLE_CLAIMS,
              'd',
              TIMED,
              "a claim that has ended is not shown",
              ClaimAdminChecks::ended));

  private static final Duration PERIOD = Duration.ofMinutes(10);
  private static final String NOTE = "run_2030-01-01T00:00:00.000Z";

  /** Covers the rounding of a store, a bridge's longer half, and the calls in between. */
  private static final Duration SLACK = Duration.ofMinutes(1);

  private ClaimAdminChecks() {}

  private static void inspect(Trial trial) {
    LockAdmin admin = adminOf(trial);
    ClaimInfo won = win(trial, trial.a(), trial.name());
    trial.expect(!trial.b().tryClaim(trial.name(), PERIOD.plusHours(1)), "A second caller won");
    ClaimInfo seen = admin.inspectClaim(trial.name()).orElseThrow(() -> unseen(trial));
    trial.expectEqual(trial.name(), seen.name(), "The name");
    trial.expectEqual(won.id(), seen.id(), "The id");
    trial.expectEqual(Optional.of(NOTE), seen.note(), "The note");
    trial.expectEqual(Optional.of("client-a"), seen.owner(), "The owner");
    trial.expectEqual(won.host(), seen.host(), "The host");
    trial.expectEqual(OptionalLong.of(ProcessHandle.current().pid()), seen.pid(), "The pid");
    trial.expectEqual(Optional.of(Thread.currentThread().getName()), seen.thread(), "The thread");
    trial.expectEqual(won.since(), seen.since(), "The start");
    trial.expectEqual(Optional.of(PERIOD), seen.period(), "The period");
    Instant due = won.since().orElseThrow().plus(PERIOD);
    trial.expect(
        seen.until()
            .filter(end -> Duration.between(due, end).abs().compareTo(SLACK) < 0)
            .isPresent(),
        "A claim that was due at " + due + " was shown to last until " + seen.until());
  }

  private static void listing(Trial trial) throws Exception {
    LockAdmin admin = adminOf(trial);
    List<String> odd =
        Stream.of("*", "[x]", "%", "_", "/", "{", " ", "x", "X", "\u00e9")
            .map(trial::name)
            .toList();
    List<String> names =
        Stream.concat(odd.stream().map(stem -> stem + "1"), trial.names("job", 14).stream())
            .toList();
    names.forEach(name -> win(trial, trial.a(), name));
    trial.hold(trial.a().lock(trial.name("lock")));
    trial.expectEqual(Set.copyOf(names), list(admin, trial.name("")), "The claims listed");
    for (String prefix : odd) {
      trial.expectEqual(Set.of(prefix + "1"), list(admin, prefix), "The listing of " + prefix);
    }
    trial.expectEqual(
        List.of(trial.name("lock")),
        admin.list(trial.name("")).map(LockInfo::name).distinct().toList(),
        "The locks listed");
    admin.listClaims(trial.name("")).forEach(claim -> admin.clearClaim(claim.name(), claim.id()));
    trial.expectEqual(Set.of(), list(admin, trial.name("")), "The claims left after clearing");
  }

  private static void clear(Trial trial) {
    LockAdmin admin = adminOf(trial);
    String id = win(trial, trial.a(), trial.name()).id();
    for (String wrong :
        List.of("", "*", "%", "..", "../" + id, id + "0", id + " 0", id.substring(0, 20))) {
      trial.expect(
          !admin.clearClaim(trial.name(), wrong),
          "Clearing the unknown id " + wrong + " gave true");
    }
    trial.expect(
        !admin.clearClaim(trial.name("other"), id), "Clearing under another name gave true");
    trial.expect(!trial.b().tryClaim(trial.name(), PERIOD), "A wrong id cleared the claim");
    trial.expect(admin.clearClaim(trial.name(), id), "Clearing the claim gave false");
    String next = win(trial, trial.b(), trial.name()).id();
    trial.expect(!admin.clearClaim(trial.name(), id), "Clearing a claim that had ended gave true");
    trial.expectEqual(
        Optional.of(next + " client-b"),
        admin.inspectClaim(trial.name()).map(seen -> seen.id() + " " + seen.owner().orElse("?")),
        "The claim after a repeated clear");
    trial.expect(!trial.a().tryClaim(trial.name(), PERIOD), "A repeated clear hit the next claim");
  }

  private static void ended(Trial trial) {
    LockAdmin admin = adminOf(trial);
    String id = trial.a().claimIfFree(trial.name(), Duration.ofMillis(1)).orElseThrow().id();
    trial.eventually("the claim is not shown", () -> admin.inspectClaim(trial.name()).isEmpty());
    trial.expectEqual(Set.of(), list(admin, trial.name()), "The claims listed");
    trial.expect(!admin.clearClaim(trial.name(), id), "Clearing a claim that had ended gave true");
  }

  /** Returns an operator's view, in which the trial's name is not yet claimed. */
  private static LockAdmin adminOf(Trial trial) {
    LockAdmin admin = trial.c().admin();
    try {
      trial.expect(admin.inspectClaim(trial.name()).isEmpty(), "A new name was shown as claimed");
    } catch (UnsupportedOperationException e) {
      throw new Inconclusive("the provider does not implement LockStore.claims()");
    }
    return admin;
  }

  private static ClaimInfo win(Trial trial, LockClient client, String name) {
    Optional<ClaimInfo> won = client.claimIfFree(name, PERIOD, NOTE);
    trial.expect(won.isPresent(), "The claim on the free name " + name + " was not won");
    return won.orElseThrow();
  }

  private static Set<String> list(LockAdmin admin, String prefix) {
    return admin.listClaims(prefix).map(ClaimInfo::name).collect(Collectors.toSet());
  }

  private static AssertionError unseen(Trial trial) {
    return new AssertionError("The claim on " + trial.name() + " was not shown");
  }
}
