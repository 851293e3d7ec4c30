package dev.latchkey.micrometer;

import dev.latchkey.LockActivity;
import dev.latchkey.LockEvent;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How long each group's oldest hold and oldest wait have lasted, over the clients that are open.
 */
final class Oldest {
  /** One scrape reads two gauges for each group, and they share one pass over the locks. */
  private static final long REUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private record Ages(Map<String, Duration> holds, Map<String, Duration> waits, long readAt) {}

  private final Groups groups;
  private final List<LockActivity> clients = new CopyOnWriteArrayList<>();
  private @Nullable Ages latest;

  Oldest(Groups groups) {
    this.groups = groups;
  }

  void add(LockActivity client) {
    clients.removeIf(LockActivity::isClosed);
    clients.add(client);
  }

  long holdNanos(String group) {
    return ages().holds().getOrDefault(group, Duration.ZERO).toNanos();
  }

  long waitNanos(String group) {
    return ages().waits().getOrDefault(group, Duration.ZERO).toNanos();
  }

  private synchronized Ages ages() {
    if (latest == null || System.nanoTime() - latest.readAt() > REUSE_NANOS) {
      latest =
          new Ages(byGroup(LockActivity::holds), byGroup(LockActivity::waits), System.nanoTime());
    }
    return latest;
  }

  private Map<String, Duration> byGroup(Function<LockActivity, List<LockEvent>> kind) {
    return clients.stream()
        .flatMap(client -> kind.apply(client).stream())
        .collect(
            Collectors.toMap(
                event -> groups.of(event.names()),
                LockEvent::elapsed,
                BinaryOperator.<Duration>maxBy(Comparator.naturalOrder())));
  }
}
