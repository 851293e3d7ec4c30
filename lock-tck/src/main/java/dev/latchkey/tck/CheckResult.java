package dev.latchkey.tck;

import dev.latchkey.tck.internal.run.Check;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The outcome of one check. A rule has one check or several. */
public final class CheckResult {
  private final Check check;
  private final Verdict verdict;
  private final String detail;
  private final Duration elapsed;
  private final @Nullable Throwable failure;

  CheckResult(
      Check check, Verdict verdict, String detail, Duration elapsed, @Nullable Throwable failure) {
    this.check = check;
    this.verdict = verdict;
    this.detail = detail;
    this.elapsed = elapsed;
    this.failure = failure;
  }

  /** Returns the rule checked. */
  public Rule rule() {
    return check.rule();
  }

  /** Returns the rule's number and a letter, such as {@code 4.2b}. */
  public String id() {
    return check.id();
  }

  /** Returns what the check shows when it passes. */
  public String title() {
    return check.title();
  }

  /** Returns how it came out. */
  public Verdict verdict() {
    return verdict;
  }

  /** Returns why it failed, was waived or was not run. It is empty for a pass. */
  public String detail() {
    return detail;
  }

  /** Returns how long it took. */
  public Duration elapsed() {
    return elapsed;
  }

  /** Returns the error behind a failure. */
  public Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public String toString() {
    return verdict + " " + id() + " " + title() + (detail.isEmpty() ? "" : ": " + detail);
  }
}
