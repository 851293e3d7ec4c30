package dev.latchkey.cli.internal.run;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A process and all that it has started.
 *
 * <p>An orphan is no longer anyone's descendant, so members are also found by a mark in the
 * environment that they inherit, where there is a {@code /proc} to read it from. A process group
 * would do the same, but would cut the command off from its terminal.
 */
final class ProcessFamily {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration KILL_LIMIT = Duration.ofSeconds(5);

  private final String mark;

  /** Parents come first, so that a shell is stopped before it can go on to its next command. */
  private final Set<ProcessHandle> members = new LinkedHashSet<>();

  ProcessFamily(String mark, Optional<ProcessHandle> root) {
    this.mark = mark;
    root.ifPresent(members::add);
  }

  /** Returns the name of a variable. Each run has its own, so that runs can be nested. */
  static String newMark() {
    return "LATCHKEY_RUN_" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  /** Returns the members that run now, and remembers them in case their parents end. */
  synchronized List<ProcessHandle> running() {
    members.stream()
        .filter(member -> member.parent().filter(members::contains).isEmpty())
        .flatMap(eldest -> eldest.isAlive() ? eldest.descendants() : Stream.empty())
        .toList()
        .forEach(members::add);
    ProcessHandle.allProcesses()
        .filter(any -> proc(any, "environ").contains(mark + "="))
        .forEach(members::add);
    members.removeIf(member -> !member.isAlive() || isZombie(member));
    return List.copyOf(members);
  }

  /** Sends SIGTERM, and SIGKILL after the grace period. Returns whether all have ended. */
  boolean stop(Duration grace) {
    running().forEach(ProcessHandle::destroy);
    return awaitEnd(grace, member -> {}) || awaitEnd(KILL_LIMIT, ProcessHandle::destroyForcibly);
  }

  private boolean awaitEnd(Duration limit, Consumer<ProcessHandle> meanwhile) {
    long start = System.nanoTime();
    for (List<ProcessHandle> left = running(); !left.isEmpty(); left = running()) {
      if (Duration.ofNanos(System.nanoTime() - start).compareTo(limit) >= 0) {
        return false;
      }
      left.forEach(meanwhile);
      LockSupport.parkNanos(POLL.toNanos());
    }
    return true;
  }

  /** In a container whose first process reaps nothing, a dead orphan counts as alive for ever. */
  private static boolean isZombie(ProcessHandle process) {
    return proc(process, "status").contains("\nState:\tZ");
  }

  private static String proc(ProcessHandle process, String file) {
    try {
      return Files.readString(
          Path.of("/proc", Long.toString(process.pid()), file), StandardCharsets.ISO_8859_1);
    } catch (IOException endedOrNotOurs) {
      return "";
    }
  }
}
