package dev.latchkey.bench.speed;

import dev.latchkey.bench.measure.Figures;
import dev.latchkey.bench.measure.Meters;
import java.util.List;

/**
 * Where the machine's time went, for each lock.
 *
 * @param clientNanos the processor time of this JVM
 * @param otherNanos that of everything else, which is mostly the servers
 * @param idleShare how much of the machine's processor time nobody used
 */
record Profile(double clientNanos, double otherNanos, double idleShare, double allocatedBytes) {
  /** The meters at one moment. The load is that since the reading before. */
  record Reading(long nanos, long cpuNanos, long allocatedBytes, double load) {
    static Reading now() {
      return new Reading(
          System.nanoTime(), Meters.cpuNanos(), Meters.allocatedBytes(), Meters.machineLoad());
    }
  }

  static Profile between(Reading start, Reading end, long locks) {
    double count = (double) Math.max(1, locks);
    long client = end.cpuNanos - start.cpuNanos;
    double all = end.load * (end.nanos - start.nanos) * Runtime.getRuntime().availableProcessors();
    return new Profile(
        client / count,
        Math.max(0, all - client) / count,
        1 - end.load,
        Math.max(0, end.allocatedBytes - start.allocatedBytes) / count);
  }

  static Profile median(List<Profile> rounds) {
    return new Profile(
        Figures.median(rounds.stream().mapToDouble(Profile::clientNanos)),
        Figures.median(rounds.stream().mapToDouble(Profile::otherNanos)),
        Figures.median(rounds.stream().mapToDouble(Profile::idleShare)),
        Figures.median(rounds.stream().mapToDouble(Profile::allocatedBytes)));
  }
}
