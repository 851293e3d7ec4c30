package dev.latchkey.cli.internal.admin;

import dev.latchkey.ClaimInfo;
import dev.latchkey.Participant;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.spi.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.OptionalLong;

/** How the tables show a holder, a waiter or a claim. */
final class Cells {
  private static final String UNKNOWN = "-";

  private Cells() {}

  static String of(Optional<String> text) {
    return text.filter(known -> !known.isEmpty()).orElse(UNKNOWN);
  }

  static String mode(Participant who) {
    return Fields.label(who.mode());
  }

  static String process(Participant who) {
    return who.isForeign() ? "foreign" : of(who.host()) + ":" + number(who.pid());
  }

  static String process(ClaimInfo claim) {
    return claim.pid().isEmpty() ? UNKNOWN : of(claim.host()) + ":" + number(claim.pid());
  }

  static String time(Optional<Instant> time) {
    return of(time.map(known -> known.truncatedTo(ChronoUnit.SECONDS).toString()));
  }

  static String token(Participant who) {
    return number(who.token());
  }

  /** Compares two machines' wall clocks, so it is only as good as they are. */
  static String age(Participant who) {
    return of(who.since().map(since -> rounded(Duration.between(since, Instant.now()))));
  }

  static String rounded(Duration time) {
    return time.toSeconds() < 1 ? "<1s" : Durations.format(time.truncatedTo(ChronoUnit.SECONDS));
  }

  private static String number(OptionalLong number) {
    return number.isPresent() ? Long.toString(number.getAsLong()) : UNKNOWN;
  }
}
