package dev.latchkey.tck.internal.run;

import java.io.File;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Sets a child process's wall clock ahead with libfaketime, since a JVM cannot set its own. */
public final class WrongClock {
  /** Longer than any lease or claim of the kit, and within what login protocols tolerate. */
  public static final Duration AHEAD = Duration.ofMinutes(2);

  private WrongClock() {}

  /** Returns the child's environment, or nothing on a machine without the library. */
  public static Optional<Map<String, String>> environment() {
    return Stream.of("lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib", "local/lib")
        .map(folder -> new File("/usr/" + folder + "/faketime/libfaketimeMT.so.1"))
        .filter(File::isFile)
        .findFirst()
        .map(
            library ->
                Map.of(
                    "LD_PRELOAD",
                    library.getPath(),
                    "FAKETIME",
                    "+" + AHEAD.toSeconds(),
                    "FAKETIME_DONT_FAKE_MONOTONIC",
                    "1",
                    // With this workaround on, a JVM's timed waits return at once.
                    "FAKETIME_FORCE_MONOTONIC_FIX",
                    "0"));
  }

  /** Deletes the shared memory that the library leaves behind when its process is killed. */
  static void cleanUpAfter(long pid) {
    new File("/dev/shm/faketime_shm_" + pid).delete();
    new File("/dev/shm/sem.faketime_sem_" + pid).delete();
  }
}
