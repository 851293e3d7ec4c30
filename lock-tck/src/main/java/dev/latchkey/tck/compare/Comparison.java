package dev.latchkey.tck.compare;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.tck.TckRunner;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs the rules and some measurements on running stores, one store at a time.
 *
 * <p>It writes only to a new namespace, which it deletes afterwards, and causes faults only in its
 * own clients. It does put each store under load for some seconds.
 */
public final class Comparison {
  private static final int MOST_STORES = 16;

  private static final Map<String, String> PRODUCTS =
      Map.ofEntries(
          Map.entry("redis", "Redis"),
          Map.entry("rediss", "Redis"),
          Map.entry("redis-sentinel", "Redis Sentinel"),
          Map.entry("redis-cluster", "Redis Cluster"),
          Map.entry("redlock", "Redlock"),
          Map.entry("zookeeper", "ZooKeeper"),
          Map.entry("consul", "Consul"),
          Map.entry("mongodb", "MongoDB"),
          Map.entry("mongodb+srv", "MongoDB"),
          Map.entry("dynamodb", "DynamoDB"),
          Map.entry("azure-blob", "Azure Blob Storage"),
          Map.entry("jdbc:postgresql", "PostgreSQL"),
          Map.entry("jdbc:mysql", "MySQL"),
          Map.entry("jdbc:mariadb", "MariaDB/MySQL"));

  private final Map<String, String> urlsByLabel = new LinkedHashMap<>();

  /** The shortest session that ZooKeeper grants unless it has been reconfigured. */
  private Duration lease = Duration.ofSeconds(4);

  private String rules = "";
  private Duration period = Duration.ofSeconds(2);

  /** Follows a run. Calls come one at a time, from any thread. */
  @FunctionalInterface
  public interface Progress {
    /** Says that a store has got through {@code done} of its steps, and names the present one. */
    void update(String store, int done, int total, String step);
  }

  /** Creates a comparison of no stores yet. */
  public Comparison() {}

  /**
   * Adds a store under the name of its kind. A lease or a namespace in the URL is not used.
   *
   * @throws IllegalArgumentException if the URL is malformed, or there are 16 stores already
   */
  public Comparison add(String url) {
    String scheme = StoreUrl.parse(url).scheme();
    return add(PRODUCTS.getOrDefault(scheme, scheme), url);
  }

  /** Like {@link #add(String)}, under a name of the caller's. A repeated name gets a number. */
  public Comparison add(String label, String url) {
    if (urlsByLabel.size() == MOST_STORES) {
      throw new IllegalArgumentException("Compare at most " + MOST_STORES + " stores at a time");
    }
    String unique = label;
    for (int n = 2; urlsByLabel.containsKey(unique); n++) {
      unique = label + " (" + n + ")";
    }
    urlsByLabel.put(unique, url);
    return this;
  }

  /**
   * Sets the lease, which many rules wait out: 4 s by default. Every store must grant it as asked.
   *
   * @throws IllegalArgumentException unless it is from 1 s to 1 min
   */
  public Comparison lease(Duration lease) {
    if (lease.compareTo(Duration.ofSeconds(1)) < 0 || lease.compareTo(Duration.ofMinutes(1)) > 0) {
      throw new IllegalArgumentException(
          "Many rules wait for a lease to run out, so give one from 1s to 1m");
    }
    this.lease = lease;
    return this;
  }

  /** Keeps only some rules, as {@link TckRunner#only} does. The report lists no others. */
  public Comparison only(String rules) {
    this.rules = rules;
    return this;
  }

  /**
   * Sets for how long each measurement records, after warming up for half as long: 2 s by default.
   *
   * @throws IllegalArgumentException unless it is from 10 ms to 1 min
   */
  public Comparison measureFor(Duration period) {
    if (period.compareTo(Duration.ofMillis(10)) < 0
        || period.compareTo(Duration.ofMinutes(1)) > 0) {
      throw new IllegalArgumentException("Measure for a time from 10ms to 1m");
    }
    this.period = period;
    return this;
  }

  /**
   * Connects to every store, so that a wrong URL shows at once, and then examines each.
   *
   * @throws IllegalArgumentException if there is no store, or a setting is wrong
   * @throws LockUnavailableException if a store cannot be reached at the start
   * @throws InterruptedException after cleaning up, with a message that says how that went
   */
  public Report run(Progress progress) throws InterruptedException {
    if (urlsByLabel.isEmpty()) {
      throw new IllegalArgumentException("Name at least one store to compare");
    }
    List<Examination> examinations = new ArrayList<>();
    List<StoreReport> reports = new ArrayList<>();
    try {
      urlsByLabel.forEach(
          (label, url) ->
              examinations.add(new Examination(label, new Sandbox(url, lease), rules, progress)));
      examinations.forEach(Examination::connect);
      for (Examination examination : examinations) {
        reports.add(examination.run(period));
      }
    } finally {
      examinations.forEach(Examination::cleanUp);
    }
    return new Report(new Content(Instant.now(), machine(), rules.strip(), reports));
  }

  private static String machine() {
    double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
    return "%s (%s, %s cores, Java %s%s)"
        .formatted(
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.getRuntime().availableProcessors(),
            Runtime.version().feature(),
            load < 0 ? "" : ", load average " + Math.round(load) + " at the end");
  }
}
