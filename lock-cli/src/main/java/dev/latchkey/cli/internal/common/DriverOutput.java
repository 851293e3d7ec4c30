package dev.latchkey.cli.internal.common;

import java.lang.reflect.Field;
import java.util.logging.LogManager;

/** Keeps the drivers from writing to the terminal. */
public final class DriverOutput {
  private DriverOutput() {}

  /** Turns off the JDK's logging. The drivers that use SLF4J are bound to its no-op logger. */
  public static void silence() {
    LogManager.getLogManager().reset();
    // Netty would load the flight recorder, which costs a tenth of the start-up.
    System.setProperty("io.netty.jfr.enabled", "false");
    skipUnsafeWarning();
  }

  /**
   * From JDK 24 on, etcd's protobuf draws four lines of warning, which cron would mail every time.
   * The option against it is an error on older JDKs, and a jar's manifest cannot give it.
   */
  private static void skipUnsafeWarning() {
    try {
      Field warned = Class.forName("sun.misc.Unsafe").getDeclaredField("memoryAccessWarned");
      warned.setAccessible(true);
      warned.setBoolean(null, true);
    } catch (ReflectiveOperationException expected) {
      // This JDK has no such warning.
    }
  }
}
