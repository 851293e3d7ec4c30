package dev.latchkey.cli.internal.admin;

import static java.util.stream.Collectors.joining;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockAdmin;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code latchkey inspect}: one lock in full. */
@Command(
    name = "inspect",
    header = "Shows who holds a name, who waits for it, and who has claimed it.",
    footer = {
      "",
      "Examples:",
      "  latchkey inspect sku:1001",
      "  latchkey inspect sku:1001 --json | jq -r '.holders[].id'"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class InspectCommand extends AdminCommand {
  @Parameters(paramLabel = "NAME", description = "The lock.")
  private String name;

  @Override
  int run(Supplier<LockAdmin> store, PrintWriter out) {
    LockAdmin admin = store.get();
    LockInfo lock = admin.inspect(name);
    Optional<ClaimInfo> claim = Optional.empty();
    String idle = "is free.";
    try {
      claim = admin.inspectClaim(name);
    } catch (UnsupportedOperationException e) {
      warn(String.valueOf(e.getMessage()));
      idle = "is not locked.";
    }
    if (json) {
      Json.print(Fields.of(lock, claim), out);
    } else if (!lock.holders().isEmpty() || lock.waiterCount() > 0) {
      printTable(lock, out);
      printDetails(lock, out);
      claim.ifPresent(found -> out.println("\nThe name is also " + describe(found)));
    } else {
      String state = claim.map(found -> "is not locked, but " + describe(found)).orElse(idle);
      out.println(Printable.quote(name) + " " + state);
    }
    return ExitCode.OK;
  }

  private static String describe(ClaimInfo claim) {
    return "claimed by "
        + claim
        + claim.since().map(known -> " since " + Cells.time(claim.since())).orElse("")
        + claim.until().map(known -> " until " + Cells.time(claim.until())).orElse("")
        + ". The claim's id is "
        + Printable.quote(claim.id())
        + ".";
  }

  /** What is too long for a column, and known only of holds and waits that last. */
  private static void printDetails(LockInfo lock, PrintWriter out) {
    if (lock.waitingCalls() > lock.waiterCount()) {
      out.println("\nCalls waiting in all: " + lock.waitingCalls());
    }
    Stream.concat(lock.holders().stream(), lock.waiters().stream())
        .forEach(who -> printDetails(who, out));
  }

  private static void printDetails(Participant who, PrintWriter out) {
    List<String> lines = new ArrayList<>();
    who.place().ifPresent(place -> lines.add("place: " + Printable.escape(place)));
    if (!who.waitsFor().isEmpty()) {
      lines.add(
          "waits for: " + who.waitsFor().stream().map(Printable::quote).collect(joining(" or ")));
    }
    if (who.waitersBehind() > 0) {
      lines.add("calls behind it in its process: " + who.waitersBehind());
    }
    if (!lines.isEmpty()) {
      out.println("\n" + Printable.escape(who.id()));
      lines.forEach(line -> out.println("  " + line));
    }
  }

  private static void printTable(LockInfo lock, PrintWriter out) {
    try (var table =
        new Table(
            out,
            "STATE",
            "MODE",
            "ID",
            "PROCESS",
            "THREAD",
            "TOKEN",
            "FOR",
            "LEASE LEFT",
            "OWNER")) {
      lock.holders()
          .forEach(holder -> table.add(row(holder.isRetained() ? "retains" : "holds", holder)));
      lock.waiters().forEach(waiter -> table.add(row("waits", waiter)));
    }
    int unlisted = lock.waiterCount() - lock.waiters().size();
    if (unlisted > 0) {
      out.println("and " + unlisted + " more waiting");
    }
  }

  private static String[] row(String state, Participant who) {
    return new String[] {
      state,
      Cells.mode(who),
      who.id(),
      Cells.process(who),
      Cells.of(who.thread()),
      Cells.token(who),
      Cells.age(who),
      Cells.of(who.timeLeft().map(Cells::rounded)),
      Cells.of(who.owner())
    };
  }
}
