package dev.latchkey.tck.internal.run;

import dev.latchkey.Guarantee;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One test of one rule.
 *
 * @param letter what tells it from the rule's other checks. Users select checks by it, so it stays.
 * @param guarantee what a store must declare for the check to apply
 */
public record Check(
    Rule rule,
    char letter,
    String title,
    Phase phase,
    List<Capability> needs,
    Optional<Guarantee> guarantee,
    Body body) {

  /** The steps of a check. It fails by throwing. */
  public interface Body {
    void run(Trial trial) throws Exception;
  }

  public static Check check(Rule rule, char letter, Phase phase, String title, Body body) {
    return new Check(
        rule, letter, title, phase, phase.fault().stream().toList(), Optional.empty(), body);
  }

  /** Returns the id, such as {@code 4.3a}. */
  public String id() {
    return rule.number() + letter;
  }

  public Check needing(Capability capability) {
    List<Capability> all = Stream.concat(needs.stream(), Stream.of(capability)).toList();
    return new Check(rule, letter, title, phase, all, guarantee, body);
  }

  public Check given(Guarantee declared) {
    return new Check(rule, letter, title, phase, needs, Optional.of(declared), body);
  }
}
