package dev.latchkey.tck.internal.run;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockClient;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Disruption;
import dev.latchkey.tck.Partition;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the checks of one phase share: clients that none of them harms, and the phase's fault. */
public final class PhaseState implements AutoCloseable {
  final RunSettings setup;
  final StallMeter stalls;
  private final Supplier<RemoteClient> child;
  private final Map<String, LockClient> clients = new HashMap<>();
  private @Nullable SharedFault lockstep;
  private @Nullable Capability fault;
  private @Nullable Partition partition;

  public PhaseState(RunSettings setup, StallMeter stalls, Supplier<RemoteClient> child) {
    this.setup = setup;
    this.stalls = stalls;
    this.child = child;
  }

  /** Arranges the phase's fault, if it has one, for a number of checks. */
  public void plan(Phase phase, int checks) {
    fault = phase.fault().orElse(null);
    if (fault != null) {
      lockstep = new SharedFault(disruption(phase, fault), checks);
    }
  }

  synchronized LockClient client(String owner, Duration lease) {
    return clients.computeIfAbsent(
        owner, unused -> setup.builder(setup.fixture().url()).owner(owner).lease(lease).build());
  }

  RemoteClient child() {
    return child.get();
  }

  synchronized Partition partition() {
    if (partition == null) {
      partition = setup.fixture().plan(requireNonNull(fault));
    }
    return partition;
  }

  void step() {
    requireNonNull(lockstep).step();
  }

  void leave() {
    if (lockstep != null) {
      lockstep.arriveAndDeregister();
    }
  }

  @Override
  public synchronized void close() {
    Threads.closeAll(clients.values());
  }

  private Disruption disruption(Phase phase, Capability fault) {
    return switch (phase) {
      case FREEZE -> Disruption.of(() -> child().jvm().freeze(), () -> child().jvm().thaw());
      case KILL -> Disruption.of(() -> child().jvm().kill(), () -> {});
      case PARTITION, LEADER_STALL -> () -> partition().disruption().begin();
      default -> setup.fixture().disruption(fault).orElseThrow();
    };
  }
}
