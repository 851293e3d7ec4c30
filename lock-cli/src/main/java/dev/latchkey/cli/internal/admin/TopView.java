package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.internal.view.Overview;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The text of one view of {@code latchkey top}. */
final class TopView {
  private TopView() {}

  static String of(Overview overview) {
    var text = new StringWriter();
    var out = new PrintWriter(text);
    out.println(
        Cells.time(Optional.of(Instant.now()))
            + ("  locks in use: " + overview.lockCount())
            + ("  calls waiting: " + overview.waitingCalls())
            + ("  deadlocks: " + overview.deadlocks().size())
            + (overview.deadlocks().isEmpty() ? "" : " (see latchkey deadlocks)"));
    print("Longest holds", overview.longestHolds(), out);
    print("Longest queues", overview.longestQueues(), out);
    return text.toString();
  }

  private static void print(String title, List<LockInfo> locks, PrintWriter out) {
    if (locks.isEmpty()) {
      return;
    }
    out.println("\n" + title);
    try (var table = new Table(out, "HELD", "WAITING", "WAITED", "HOLDER", "THREAD", "NAME")) {
      for (LockInfo lock : locks) {
        Optional<Participant> holder = Overview.oldest(lock.holders());
        table.add(
            Cells.of(holder.map(Cells::age)),
            Integer.toString(lock.waitingCalls()),
            Cells.of(Overview.oldest(lock.waiters()).map(Cells::age)),
            Cells.of(holder.map(Cells::process)),
            Cells.of(holder.flatMap(Participant::thread)),
            lock.name());
      }
    }
  }
}
