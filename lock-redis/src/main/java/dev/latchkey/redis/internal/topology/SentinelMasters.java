package dev.latchkey.redis.internal.topology;

import static java.util.Objects.requireNonNull;

import dev.latchkey.redis.internal.transport.Endpoint;
import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.Reconnector;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.redisson.misc.RedisURI;

/**
 * Asks every sentinel, and follows the master of the highest configuration epoch.
 *
 * <p>A sentinel that is cut off with the old master names it for as long as the partition lasts,
 * under the old epoch. So one sentinel's word can only move a client to a higher epoch. Sentinels
 * that are set up anew count from 0 again, so a majority's word can also move it to a lower one.
 */
final class SentinelMasters extends DiscoveredMasters<SentinelReport> {
  /** How long a client that starts waits for a majority, before it goes by those that answered. */
  private static final Duration MAJORITY_WAIT = Duration.ofSeconds(1);

  private final String masterName;

  /** The latest report of each sentinel that answered when it was last asked. */
  private final Map<RedisURI, SentinelReport> reports = new HashMap<>();

  private long epoch = -1;
  private volatile @Nullable Server master;

  SentinelMasters(StoreContext context, ClientFactory factory, String masterName) {
    super(context, factory);
    this.masterName = masterName;
  }

  @Override
  public Endpoint of(int slot) {
    return requireNonNull(master);
  }

  @Override
  public List<Endpoint> all() {
    return List.of(of(0));
  }

  @Override
  Reconnector connector(RedisURI server) {
    return new Reconnector(context, () -> factory.toSentinel(server), factory::greetSentinel);
  }

  @Override
  CompletionStage<SentinelReport> question(RedisURI server, Pipeline pipeline) {
    return SentinelReport.read(pipeline, masterName, factory);
  }

  @Override
  void poll() {
    probes.servers().forEach(probes::ask);
  }

  @Override
  public void onReport(RedisURI server, SentinelReport report) {
    if (master == null) {
      Duration wait =
          Collections.min(List.of(MAJORITY_WAIT, context.connectTimeout().dividedBy(4)));
      context.schedule(wait, () -> found.complete(true));
    }
    reports.put(server, report);
    follow();
    if (factory.discoversSentinels()) {
      probes
          .keep(reports.values().stream().flatMap(each -> each.peers().values().stream()).toList())
          .forEach(probes::ask);
      reports.keySet().retainAll(probes.servers());
    }
    checkFound();
  }

  @Override
  public void onFailure(RedisURI server) {
    super.onFailure(server);
    reports.remove(server);
    checkFound();
  }

  private void follow() {
    SentinelReport best =
        Collections.max(
            reports.values(),
            Comparator.comparingLong(SentinelReport::epoch)
                .thenComparingLong(report -> count(agreesWith(report))));
    if (best.epoch() > epoch || isMajority(agreesWith(best))) {
      epoch = best.epoch();
      Server named = new Server(best.master(), List.of(best.master().getHost()), factory);
      if (!named.equals(master)) {
        master = named;
        changed();
      }
    }
  }

  /** Any majority includes a sentinel from the side of a partition that can fail over. */
  private void checkFound() {
    boolean allHeard = reports.size() + probes.failureCount() == probes.servers().size();
    if (!reports.isEmpty() && (allHeard || isMajority(report -> true))) {
      found.complete(true);
    }
  }

  private boolean isMajority(Predicate<SentinelReport> counts) {
    int others = reports.values().stream().mapToInt(each -> each.peers().size()).max().orElse(0);
    return 2 * count(counts) > others + 1;
  }

  private long count(Predicate<SentinelReport> counts) {
    return reports.values().stream().filter(counts).map(SentinelReport::author).distinct().count();
  }

  private static Predicate<SentinelReport> agreesWith(SentinelReport report) {
    return other -> other.master().equals(report.master());
  }
}
