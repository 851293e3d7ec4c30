package dev.latchkey.cli.internal.common;

/** How the command ends, unless with its child's code. From 64 up these follow sysexits.h. */
public final class ExitCode {
  public static final int OK = 0;
  public static final int FAILED = 1;
  public static final int USAGE = 2;
  public static final int UNAVAILABLE = 69;
  public static final int LOST = 70;
  public static final int BUSY = 75;

  /** As in a shell: the command to run was not found, or could not be started. */
  public static final int CANNOT_RUN = 127;

  /** As in a shell: a signal's number is added to this. */
  public static final int SIGNALLED = 128;

  private ExitCode() {}
}
