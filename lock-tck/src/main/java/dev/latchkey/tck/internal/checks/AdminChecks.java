package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;

import dev.latchkey.LockAdmin;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.RunSettings;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rules 8.1 to 8.3. */
final class AdminChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.INSPECTION,
              'a',
              BUSY,
              "inspect shows the holder, and the waiters in order",
              AdminChecks::inspect),
          check(
              Rule.LISTING,
              'a',
              BUSY,
              "list finds 600 locks by prefix, and none that was released",
              AdminChecks::listsAll),
          check(Rule.LISTING, 'b', BUSY, "a prefix is plain text", AdminChecks::plainPrefix),
          check(
              Rule.REVOCATION,
              'a',
              BUSY,
              "a revoke lets the waiter in, and a repeat misses it",
              AdminChecks::revokeOnce),
          check(
              Rule.REVOCATION,
              'b',
              BUSY,
              "a revoke ends one reader's share, and no waiter",
              AdminChecks::revokeReader));

  private AdminChecks() {}

  private static void inspect(Trial trial) throws Exception {
    trial.expect(trial.isVacant(trial.name()), "A name that was never used had holders or waiters");
    LockHandle held = trial.a().fairLock(trial.name()).acquire(trial.patience());
    trial.enqueue(LockKind.READ.of(trial.c(), trial.name()), 1);
    trial.enqueue(LockKind.FAIR.of(trial.b(), trial.name()), 2);
    LockInfo info = trial.inspect(trial.name());
    trial.expectEqual(trial.name(), info.name(), "The name");
    trial.expectEqual(List.of("client-a EXCLUSIVE"), summarize(info.holders()), "The holders");
    trial.expectEqual(
        List.of("client-c SHARED", "client-b EXCLUSIVE"), summarize(info.waiters()), "The waiters");

    Participant holder = info.holders().get(0);
    trial.expect(!holder.isForeign(), "The holder was shown as foreign");
    trial.expect(
        holder.host().isPresent() && holder.since().isPresent(), "The holder had no host or start");
    trial.expectEqual(
        OptionalLong.of(ProcessHandle.current().pid()), holder.pid(), "The holder's pid");
    trial.expectEqual(
        Optional.of(Thread.currentThread().getName()), holder.thread(), "The holder's thread");
    trial.expectEqual(OptionalLong.of(held.fencingToken()), holder.token(), "The holder's token");
    Duration left = holder.timeLeft().orElse(Duration.ZERO);
    trial.expect(
        !left.isNegative() && left.compareTo(RunSettings.LONG_LEASE.plusSeconds(1)) <= 0,
        "The holder's time left was " + left);
    held.close();
  }

  private static void listsAll(Trial trial) throws Exception {
    List<String> names = trial.names("item", 600);
    List<LockHandle> holds = trial.holdAll(trial.a(), names);
    trial.hold(trial.a().lock(trial.name("ite")));
    Set<String> listed = list(trial, trial.name("item"));
    trial.expect(
        listed.equals(Set.copyOf(names)),
        "The listing had " + listed.size() + " names, not the 600 held");
    Threads.joinAll(holds.stream().map(held -> held.releaseAsync().toCompletableFuture()).toList());
    trial.eventually("no released lock is listed", () -> list(trial, trial.name("item")).isEmpty());
  }

  private static void plainPrefix(Trial trial) throws Exception {
    List<String> prefixes =
        Stream.of("*", "?", "[x]", "%", "_", "\\", "/", "{", "x", "X", "\u00e9")
            .map(trial::name)
            .toList();
    trial.holdAll(trial.a(), prefixes.stream().map(prefix -> prefix + "1").toList());
    for (String prefix : prefixes) {
      trial.expectEqual(Set.of(prefix + "1"), list(trial, prefix), "The listing of " + prefix);
    }
  }

  private static void revokeOnce(Trial trial) throws Exception {
    LockAdmin admin = trial.c().admin();
    trial.hold(trial.a().lock(trial.name()));
    String id = trial.inspect(trial.name()).holders().get(0).id();
    var waiter = trial.enqueue(trial.b().lock(trial.name()), 1);
    for (String wrong :
        List.of("nobody", "*", "%", "..", "../" + id, id + "0", id.substring(0, id.length() - 1))) {
      trial.expect(
          !admin.revoke(trial.name(), wrong), "Revoking the unknown id " + wrong + " gave true");
    }
    trial.expect(!admin.revoke(trial.name("other"), id), "Revoking under another name gave true");
    trial.expect(admin.revoke(trial.name(), id), "Revoking the holder gave false");
    trial.await(waiter, "the waiter's turn");
    trial.expect(!admin.revoke(trial.name(), id), "Revoking a hold that had ended gave true");
    trial.expectBusy(trial.c().lock(trial.name()), "A repeated revoke hit the next holder");
  }

  private static void revokeReader(Trial trial) throws Exception {
    LockAdmin admin = trial.c().admin();
    trial.hold(LockKind.READ.of(trial.a(), trial.name()));
    String first = trial.inspect(trial.name()).holders().get(0).id();
    trial.hold(LockKind.READ.of(trial.b(), trial.name()));
    trial.enqueue(LockKind.WRITE.of(trial.c(), trial.name()), 1);
    String waiter = trial.inspect(trial.name()).waiters().get(0).id();
    trial.expect(!admin.revoke(trial.name(), waiter), "Revoking a waiter gave true");
    trial.expect(admin.revoke(trial.name(), first), "Revoking a reader gave false");
    LockInfo info = trial.inspect(trial.name());
    trial.expectEqual(List.of("client-b SHARED"), summarize(info.holders()), "The holders left");
    trial.expectEqual(1, info.waiterCount(), "The number of waiters left");
  }

  private static Set<String> list(Trial trial, String prefix) {
    return trial.c().admin().list(prefix).map(LockInfo::name).collect(Collectors.toSet());
  }

  private static List<String> summarize(List<Participant> participants) {
    return participants.stream().map(one -> one.owner().orElse("?") + " " + one.mode()).toList();
  }
}
