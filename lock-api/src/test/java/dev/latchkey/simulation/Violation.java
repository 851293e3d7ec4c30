package dev.latchkey.simulation;

/** A run has broken a {@link Property}. */
final class Violation extends AssertionError {
  private static final long serialVersionUID = 1L;

  /** The lock or claim that it concerns, or {@link Trace#ANY_NAME}. */
  final String name;

  Violation(String name, String message) {
    super(message);
    this.name = name;
  }
}
