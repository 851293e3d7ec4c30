package dev.latchkey.tck;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Printable;
import dev.latchkey.tck.internal.checks.Checks;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.RunSettings;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Runs the checks on one store, with no test framework. */
public final class TckRunner {
  private final StoreFixture fixture;
  private List<Check> checks = Checks.all();
  private long seed = new SecureRandom().nextLong();
  private String namespace = "tck-" + Long.toHexString(seed);
  private Duration patience = Duration.ofSeconds(20);

  private TckRunner(StoreFixture fixture) {
    this.fixture = fixture;
  }

  /** Returns a runner of all checks. The caller closes the fixture. */
  public static TckRunner on(StoreFixture fixture) {
    return new TckRunner(fixture);
  }

  /**
   * Keeps only some checks.
   *
   * @param selection sections, rules or checks, separated by commas: {@code 2, 4.3, 5.1a}. A blank
   *     one keeps all.
   * @throws IllegalArgumentException if a part matches nothing
   */
  public TckRunner only(String selection) {
    List<String> parts =
        Pattern.compile("[,\\s]+")
            .splitAsStream(selection.toLowerCase(Locale.ROOT))
            .filter(part -> !part.isEmpty())
            .toList();
    for (String part : parts) {
      if (Checks.all().stream().noneMatch(check -> matches(check, part))) {
        throw new IllegalArgumentException(
            "No section, rule or check is numbered "
                + Printable.quote(part)
                + "; write them as in 2,4.3,5.1a");
      }
    }
    checks =
        Checks.all().stream()
            .filter(check -> parts.isEmpty() || parts.stream().anyMatch(p -> matches(check, p)))
            .toList();
    return this;
  }

  /** Sets the seed of the checks that act at random instants. A failure shows it. */
  public TckRunner seed(long seed) {
    this.seed = seed;
    return this;
  }

  /** Sets how long a check waits for something that must happen: 20 s by default. */
  public TckRunner patience(Duration patience) {
    this.patience = patience;
    return this;
  }

  /** Sets the namespace, of up to 60 characters, in place of a random one. */
  public TckRunner namespace(String namespace) {
    this.namespace = namespace;
    return this;
  }

  /** Returns every namespace that a run may write to. */
  public List<String> namespaces() {
    return List.of(namespace, namespace + "-2");
  }

  /** Returns how many results a run will give. */
  public int checkCount() {
    return checks.size();
  }

  /**
   * Runs the checks and returns their results in the order of the rules. Some count this JVM's
   * threads, so run one store at a time.
   *
   * @param progress gets each result as soon as it is known, one at a time
   * @throws LockUnavailableException if the store cannot be reached at all
   * @throws CancellationException if the thread is interrupted. The checks under way end first, and
   *     the flag stays set.
   */
  public List<CheckResult> run(Consumer<CheckResult> progress) {
    return new Run(new RunSettings(fixture, namespaces(), seed, patience), progress)
        .perform(checks);
  }

  private static boolean matches(Check check, String part) {
    return part.equals(String.valueOf(check.rule().section()))
        || part.equals(check.rule().number())
        || part.equals(check.id());
  }
}
