package dev.latchkey.spring.internal.job;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockClient;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A firing of a cron schedule, known by the time for which it was scheduled.
 *
 * <p>The store records the latest firing that was taken, as the note of a claim. A firing runs only
 * if it is later. Scheduled times are compared with each other and never with a clock, so an
 * instance whose clock is behind, by however much, finds its firings taken.
 *
 * <p>A claim cannot be rewritten, so the record alternates between two names, and the older is
 * replaced. An instance that dies between clearing that and taking it anew leaves the latest.
 */
final class CronFiring implements Firing {
  /** The shortest time for which the store keeps the record of a firing. */
  private static final Duration SHORTEST_RECORD = Duration.ofHours(1);

  /** Consul keeps no claim for longer. */
  static final Duration LONGEST_RECORD = Duration.ofDays(2);

  /** A record that is further ahead than this comes of a wrong clock, and not of a slow start. */
  private static final Duration NOTABLE_LEAD = Duration.ofMinutes(1);

  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  private final LockClient client;
  private final List<String> names;
  private final OffsetDateTime time;
  private final UnaryOperator<Instant> next;

  /**
   * Creates a firing.
   *
   * @param time in this machine's zone if the schedule names none, and otherwise in UTC
   * @param next gives the schedule's first firing after a time
   */
  CronFiring(Job job, OffsetDateTime time, UnaryOperator<Instant> next) {
    this.client = job.client();
    this.names = List.of(job.name() + "#cron-1", job.name() + "#cron-2");
    this.time = time;
    this.next = next;
  }

  @Override
  public boolean isDue() {
    return records().stream().noneMatch(this::covers);
  }

  @Override
  public boolean take() {
    // On a bridge, a record in one store can hide a later one in the other until it is cleared.
    for (int look = 0; look <= names.size(); look++) {
      List<ClaimInfo> records = records();
      if (records.stream().anyMatch(this::covers)) {
        return false;
      }
      if (replaceOlder(records)) {
        return true;
      }
    }
    return false;
  }

  private boolean replaceOlder(List<ClaimInfo> records) {
    Optional<ClaimInfo> latest = records.stream().max(Comparator.comparing(CronFiring::timeOf));
    records.stream().filter(record -> !latest.equals(Optional.of(record))).forEach(this::clear);
    boolean firstIsInUse = latest.filter(record -> record.name().equals(names.get(0))).isPresent();
    String note = time.toString().replace('+', '_'); // A note may not have a plus sign.
    return client.claimIfFree(names.get(firstIsInUse ? 1 : 0), keep(), note).isPresent();
  }

  /**
   * Long enough to last until the next record. Not for ever, since the record of an instance whose
   * clock was years ahead stops the job for as long as it is kept.
   */
  private Duration keep() {
    long gap = Duration.between(time.toInstant(), next.apply(time.toInstant())).toSeconds();
    long seconds = Math.max(2 * gap, SHORTEST_RECORD.toSeconds());
    return Duration.ofSeconds(Math.min(seconds, LONGEST_RECORD.toSeconds()));
  }

  private List<ClaimInfo> records() {
    return names.stream().flatMap(name -> client.admin().inspectClaim(name).stream()).toList();
  }

  private void clear(ClaimInfo record) {
    client.admin().clearClaim(record.name(), record.id());
  }

  private boolean covers(ClaimInfo record) {
    OffsetDateTime taken = timeOf(record);
    if (taken.isAfter(time.plus(NOTABLE_LEAD))) {
      LOG.log(
          System.Logger.Level.WARNING,
          "The firing of {0} is skipped, since {1} has run that of {2}. This instance is late, or a"
              + " clock is wrong. If the other clock was, clear the claims {3}.",
          time,
          record,
          taken,
          names);
    }
    return !taken.isBefore(time) || isSameHourElsewhere(taken);
  }

  /**
   * Machines in two zones each reach the 03:00 of a schedule that names no zone, and that is one
   * firing. But if the other's time is on this schedule too, as with "every minute", they agree.
   */
  private boolean isSameHourElsewhere(OffsetDateTime taken) {
    return !taken.getOffset().equals(time.getOffset())
        && !taken.toLocalDateTime().isBefore(time.toLocalDateTime())
        && !next.apply(taken.toInstant().minusSeconds(1)).equals(taken.toInstant());
  }

  private static OffsetDateTime timeOf(ClaimInfo record) {
    try {
      return OffsetDateTime.parse(record.note().orElse("").replace('_', '+'));
    } catch (DateTimeParseException e) {
      throw new IllegalStateException(
          "The claim '" + record.name() + "' of " + record + " is not a job's record; clear it", e);
    }
  }
}
