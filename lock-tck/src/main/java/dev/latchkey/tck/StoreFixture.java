package dev.latchkey.tck;

import static java.util.Objects.requireNonNull;

import dev.latchkey.spi.StoreUrl;
import dev.latchkey.tck.fault.ChildJvm;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.internal.run.WrongClock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A running store, and the faults that can be caused in it. A check that needs any other fault is
 * reported as {@link Verdict#NOT_RUN}. Set it up on one thread before the run.
 */
public final class StoreFixture implements AutoCloseable {
  private final String url;
  private final Map<Capability, String> excuses = new EnumMap<>(Capability.class);
  private final Map<Capability, Disruption> disruptions = new EnumMap<>(Capability.class);
  private final Map<Capability, Supplier<Partition>> plans = new EnumMap<>(Capability.class);
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private Duration lease = Duration.ofSeconds(3);
  private Duration slack = Duration.ofSeconds(1);
  private Duration longestClaim = Duration.ofDays(366);
  private int parallelism = 12;
  private @Nullable BiConsumer<String, String> deletion;
  private @Nullable ToLongFunction<String> entryCount;

  private StoreFixture(String url) {
    this.url = url.strip();
    for (Capability capability : Capability.values()) {
      excuses.put(capability, capability.defaultExcuse());
    }
    excuses.remove(Capability.PROXY);
    excuses.remove(Capability.CHILD_JVM);
    excuses.remove(Capability.VIRTUAL_THREADS);
    if (Runtime.version().feature() < 21) {
      without(Capability.VIRTUAL_THREADS, "virtual threads need Java 21");
    }
    if (WrongClock.environment().isPresent()) {
      excuses.remove(Capability.WRONG_CLOCK);
    }
    if (!ChildJvm.canFreeze()) {
      without(Capability.CHILD_JVM, "this system cannot freeze a process");
    }
    FaultProxy.obstacle(url).ifPresent(reason -> without(Capability.PROXY, reason));
    if (StoreUrl.parse(url).scheme().equals("memory")) {
      without(Capability.CHILD_JVM, "the store lives inside one JVM");
    }
  }

  /**
   * Describes the store at a URL, with the faults that harm no other user of it: child JVMs, and a
   * proxy where the URL allows one.
   *
   * @throws IllegalArgumentException if the URL is malformed
   */
  public static StoreFixture at(String url) {
    return new StoreFixture(url);
  }

  /**
   * Sets the lease of the checks that wait for one to run out: 3 s by default. The store must grant
   * it as asked. A shorter one makes the run faster, and less tolerant of a busy machine.
   */
  public StoreFixture withLease(Duration lease) {
    this.lease = lease;
    return this;
  }

  /** States how long past its lease a dead client's entry may last: 1 s by default. */
  public StoreFixture withSlack(Duration slack) {
    this.slack = slack;
    return this;
  }

  /** States the longest period for which the store keeps a claim: 366 days by default. */
  public StoreFixture withLongestClaim(Duration period) {
    longestClaim = period;
    return this;
  }

  /** Sets how many checks that work hard or have their own proxy run at once: 12 by default. */
  public StoreFixture withParallelism(int checks) {
    if (checks < 1) {
      throw new IllegalArgumentException("At least one check must run at a time, not " + checks);
    }
    parallelism = checks;
    return this;
  }

  /**
   * Gives the way to delete all that the store has for a (namespace, name), as an operator might.
   */
  public StoreFixture withDeletion(BiConsumer<String, String> deleteNamespaceAndName) {
    deletion = deleteNamespaceAndName;
    return with(Capability.DELETION);
  }

  /**
   * Gives the way to count a namespace's keys, rows, nodes and watches. Leave out entries of which
   * the layout has a fixed number, such as token counters. No other check runs meanwhile, so the
   * count may cover the whole store.
   */
  public StoreFixture withEntryCount(ToLongFunction<String> countInNamespace) {
    entryCount = countInNamespace;
    return with(Capability.ENTRY_COUNT);
  }

  /** Gives the way to make the store answer nobody for longer than a lease, with its data kept. */
  public StoreFixture withOutage(Disruption outage) {
    return with(Capability.OUTAGE, outage);
  }

  /** Gives the way to crash the store and start it again with whatever it had saved. */
  public StoreFixture withRestart(Disruption restart) {
    return with(Capability.RESTART, restart);
  }

  /** Gives the way to crash the store and start it again empty. */
  public StoreFixture withDataLoss(Disruption dataLoss) {
    return with(Capability.DATA_LOSS, dataLoss);
  }

  /** Gives the way to kill the leading node or, where none leads, a minority of the nodes. */
  public StoreFixture withLeaderLoss(Disruption leaderLoss) {
    return with(Capability.LEADER_LOSS, leaderLoss);
  }

  /**
   * Gives the way to cut a node off. The supplier is asked just before, so it can pick a leader.
   */
  public StoreFixture withPartition(Supplier<Partition> plan) {
    plans.put(Capability.PARTITION, plan);
    return with(Capability.PARTITION);
  }

  /**
   * Gives the way to stall the leading node, so that it answers nobody and later carries on where
   * it was. The supplier is asked just before, and gives the leader's URL and that of the others.
   */
  public StoreFixture withLeaderStall(Supplier<Partition> plan) {
    plans.put(Capability.LEADER_STALL, plan);
    return with(Capability.LEADER_STALL);
  }

  /**
   * Gives the way to hand the lead to another node in an orderly way. The disruption begins by
   * doing so, and its end waits until all nodes are in their new roles.
   */
  public StoreFixture withPlannedFailover(Disruption failover) {
    return with(Capability.PLANNED_FAILOVER, failover);
  }

  /** Gives the way to restart the URL's first node empty, in a store of independent nodes. */
  public StoreFixture withEmptyNode(Disruption emptyRestart) {
    return with(Capability.EMPTY_NODE, emptyRestart);
  }

  /** Takes a capability away, with the reason that the report will show. */
  public StoreFixture without(Capability capability, String reason) {
    excuses.put(capability, reason);
    return this;
  }

  /** Adds an action for {@link #close}, such as stopping a server. The last added runs first. */
  public StoreFixture onClose(Runnable action) {
    closers.push(action);
    return this;
  }

  /** Returns the store's URL, with any password. */
  public String url() {
    return url;
  }

  /** Returns the {@linkplain #withLease short lease}. */
  public Duration lease() {
    return lease;
  }

  /** Returns the {@linkplain #withSlack slack}. */
  public Duration slack() {
    return slack;
  }

  /** Returns the {@linkplain #withLongestClaim longest claim}. */
  public Duration longestClaim() {
    return longestClaim;
  }

  /** Returns why the fixture lacks a capability, or nothing if it has it. */
  public Optional<String> whyNot(Capability capability) {
    return Optional.ofNullable(excuses.get(capability));
  }

  /** Returns the store-wide fault behind a capability, if the fixture has it. */
  public Optional<Disruption> disruption(Capability capability) {
    if (excuses.containsKey(capability)) {
      return Optional.empty();
    }
    return plans.containsKey(capability)
        ? Optional.of(() -> plan(capability).disruption().begin())
        : Optional.ofNullable(disruptions.get(capability));
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }

  /** Returns the URL without its password. */
  @Override
  public String toString() {
    return StoreUrl.parse(url).toString();
  }

  int parallelism() {
    return parallelism;
  }

  /** Deletes a name, as {@link #withDeletion} says. Needs {@link Capability#DELETION}. */
  public void delete(String namespace, String name) {
    requireNonNull(deletion).accept(namespace, name);
  }

  /** Counts as {@link #withEntryCount} says. Needs {@link Capability#ENTRY_COUNT}. */
  public long countEntries(String namespace) {
    return requireNonNull(entryCount).applyAsLong(namespace);
  }

  /** Picks the node for a {@link Capability#PARTITION} or {@link Capability#LEADER_STALL}. */
  public Partition plan(Capability fault) {
    return requireNonNull(plans.get(fault)).get();
  }

  private StoreFixture with(Capability capability, Disruption disruption) {
    disruptions.put(capability, disruption);
    return with(capability);
  }

  private StoreFixture with(Capability capability) {
    excuses.remove(capability);
    return this;
  }
}
