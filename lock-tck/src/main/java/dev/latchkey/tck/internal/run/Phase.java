package dev.latchkey.tck.internal.run;

import dev.latchkey.tck.Capability;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** When a check runs, and beside which others. */
public enum Phase {
  /** Work for the processor, under leases too long to run out. */
  BUSY(null),
  /** A long wait with no time limit, beside the busy and the timed checks. */
  IDLE(null),
  /** Mostly waiting, after the busy checks, so that those cannot delay a renewal. */
  TIMED(null),
  /** Around one freeze of the child JVM, beside the busy checks. */
  FREEZE(Capability.CHILD_JVM),
  /** Around the death of the child JVM, beside the timed checks. */
  KILL(Capability.CHILD_JVM),
  /** One at a time, since they count threads, objects or entries. */
  ALONE(null),
  /** Floods of calls under short leases, which would disturb any other check. */
  OVERLOAD(null),
  // Each of the rest strikes the whole store once, for all its checks. The gentlest come first.
  PLANNED_FAILOVER(Capability.PLANNED_FAILOVER),
  PARTITION(Capability.PARTITION),
  LEADER_STALL(Capability.LEADER_STALL),
  LEADER_LOSS(Capability.LEADER_LOSS),
  OUTAGE(Capability.OUTAGE),
  EMPTY_NODE(Capability.EMPTY_NODE),
  RESTART(Capability.RESTART),
  DATA_LOSS(Capability.DATA_LOSS);

  private final @Nullable Capability fault;

  Phase(@Nullable Capability fault) {
    this.fault = fault;
  }

  Optional<Capability> fault() {
    return Optional.ofNullable(fault);
  }
}
