package dev.latchkey.micrometer;

import static java.util.Objects.requireNonNull;

import dev.latchkey.Deadlock;
import dev.latchkey.LockActivity;
import dev.latchkey.LockEvent;
import dev.latchkey.LockListener;
import dev.latchkey.LossReason;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A listener that records waits, holds and failures. Pass it to {@code Locks.builder().listener}.
 *
 * <p>Meters are tagged with a lock's <i>group</i>, never its name: {@code sku:1001} counts under
 * {@code sku}. The number of groups is capped, so no choice of names can flood the registry.
 *
 * <p>It is thread-safe. Clients that report to one registry either share one instance or have
 * different {@linkplain Builder#tags tags}, since a registry keeps only the first gauge of a name.
 */
public final class LockMetrics implements LockListener {
  private final MeterRegistry registry;
  private final Tags tags;
  private final Groups groups;
  private final Oldest oldest;
  private final Map<String, GroupMeters> byGroup = new ConcurrentHashMap<>();

  private LockMetrics(Builder builder) {
    registry = builder.registry;
    tags = builder.tags;
    groups = new Groups(builder.groupOf, builder.maxGroups);
    oldest = new Oldest(groups);
    meters(Groups.OTHER);
  }

  /** Returns a listener with the default settings. */
  public static LockMetrics of(MeterRegistry registry) {
    return builder(registry).build();
  }

  /** Returns a builder. */
  public static Builder builder(MeterRegistry registry) {
    return new Builder(registry);
  }

  @Override
  public void onOpened(LockActivity activity) {
    oldest.add(activity);
  }

  @Override
  public void onRequested(LockEvent event) {
    meters(event).requested();
  }

  @Override
  public void onAcquired(LockEvent event) {
    meters(event).acquired(event.elapsed());
  }

  @Override
  public void onNotAcquired(LockEvent event, Miss why) {
    meters(event).missed(event.elapsed(), why);
  }

  @Override
  public void onReleased(LockEvent event) {
    meters(event).ended(event.elapsed());
  }

  @Override
  public void onLost(LockEvent event, LossReason reason) {
    meters(event).lost(event.elapsed(), reason);
  }

  @Override
  public void onRenewalFailed(LockEvent event, Throwable cause) {
    meters(event).renewalFailed();
  }

  @Override
  public void onHeldTooLong(LockEvent event, Throwable takenAt) {
    meters(event).heldTooLong();
  }

  @Override
  public void onDeadlock(LockEvent event, Deadlock deadlock) {
    meters(event).deadlocked();
  }

  @Override
  public void onClaimed(LockEvent event) {
    meters(event).claimed();
  }

  @Override
  public void onNotClaimed(LockEvent event, Miss why) {
    meters(event).notClaimed(why);
  }

  Groups groups() {
    return groups;
  }

  // A group is never evicted, so all events of one acquire reach the same gauges.
  private GroupMeters meters(LockEvent event) {
    return meters(groups.of(event.names()));
  }

  private GroupMeters meters(String group) {
    return byGroup.computeIfAbsent(group, key -> new GroupMeters(registry, tags, key, oldest));
  }

  /** Settings for {@link LockMetrics}. */
  public static final class Builder {
    private final MeterRegistry registry;
    private Tags tags = Tags.empty();
    private @Nullable UnaryOperator<String> groupOf;
    private int maxGroups = Groups.DEFAULT_MAX;

    private Builder(MeterRegistry registry) {
      this.registry = requireNonNull(registry, "registry");
    }

    /** Adds tags to every meter, such as the name of the client. */
    public Builder tags(Iterable<Tag> more) {
      tags = tags.and(more);
      return this;
    }

    /**
     * Sets how a name gives its group; the same name must always give the same one.
     *
     * <p>The default is its text before the first {@code :}, {@code /} or {@code #}, if that is 1
     * to 64 characters. A name of plain words, such as {@code nightly-report}, is its own group.
     * Any other name may well be an item's id, and gives {@code other}.
     */
    public Builder groupBy(UnaryOperator<String> groupOfName) {
      groupOf = requireNonNull(groupOfName, "groupOfName");
      return this;
    }

    /**
     * Sets how many groups get their own meters, 50 by default. Later ones count as {@code other}.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public Builder maxGroups(int most) {
      if (most < 0) {
        throw new IllegalArgumentException("maxGroups must not be negative, but is " + most);
      }
      maxGroups = most;
      return this;
    }

    /** Returns the listener. */
    public LockMetrics build() {
      return new LockMetrics(this);
    }
  }
}
