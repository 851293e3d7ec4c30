package dev.latchkey.tck.compare;

import dev.latchkey.Guarantee;
import java.util.List;

/**
 * What would make a store declare a guarantee that it lacks, as its page in the manual has it.
 *
 * @param isSetting false if nothing would, and then the text says why
 * @param settings what the text refers to, each as it is typed
 */
record Remedy(boolean isSetting, String text, List<String> settings) {
  private static final String REDIS = "rediss?|redis-sentinel|redis-cluster";
  private static final String ANY_REDIS = REDIS + "|redlock";
  private static final String MYSQL = "jdbc:(mysql|mariadb)";
  private static final String SQL = "jdbc:postgresql|" + MYSQL;
  private static final String MONGODB = "mongodb(\\+srv)?";
  private static final String POLLED = "dynamodb|azure-blob";
  private static final String ON_RECORDS = "jdbc:.*|" + MONGODB + "|" + POLLED;

  private static final String[] SYNC_EACH_WRITE = {
    "appendonly yes", "appendfsync always", "no-appendfsync-on-rewrite no"
  };

  /** A remedy for the stores whose URL scheme matches a pattern. The first match counts. */
  private record Case(String schemes, Remedy remedy) {}

  static Remedy of(String scheme, Guarantee missing) {
    return casesOf(missing).stream()
        .filter(each -> scheme.matches(each.schemes()))
        .map(Case::remedy)
        .findFirst()
        .orElse(new Remedy(false, "No setting is known to change this.", List.of()));
  }

  private static List<Case> casesOf(Guarantee missing) {
    return switch (missing) {
      case SURVIVES_RESTART ->
          List.of(
              set(
                  "rediss?",
                  "Run no replica, allow INFO and CONFIG GET, and sync each write:",
                  SYNC_EACH_WRITE),
              set(
                  "redlock",
                  "On each node, allow INFO and CONFIG GET, and sync each write:",
                  SYNC_EACH_WRITE),
              none(REDIS, "a master may come back as the replica of one that missed its writes"),
              set("jdbc:postgresql", "Sync each commit:", "fsync = on"),
              set(
                  MYSQL,
                  "Sync each commit, and the binary log if there is one:",
                  "innodb_flush_log_at_trx_commit = 1",
                  "sync_binlog = 1"),
              set("jdbc:sqlserver", "Sync each commit:", "DELAYED_DURABILITY = DISABLED"),
              set(
                  "jdbc:oracle",
                  "Let the user read v$parameter, and take NOWAIT out of:",
                  "commit_wait",
                  "commit_write"),
              none("memory", "it keeps nothing on disk"));
      case SURVIVES_FAILOVER ->
          List.of(
              none(
                  REDIS,
                  "a promoted replica may lack a hold. The URL option replicas=1 makes that"
                      + " rarer, and redlock:// on three independent servers rules it out"),
              none("jdbc:.*", "a client cannot see whether a promoted replica has every hold"),
              set(
                  MONGODB,
                  "Run a replica set with more than one member that can be elected, and name it in the URL:",
                  "replicaSet=NAME"),
              none("memory", "it has one node"));
      case SURVIVES_CLOCK_JUMP ->
          List.of(none(ANY_REDIS + "|" + ON_RECORDS, "holds expire by the store's wall clock"));
      case NO_EVICTION ->
          List.of(
              set(ANY_REDIS, "Allow INFO, and turn eviction off:", "maxmemory-policy noeviction"));
      case TOKENS_SURVIVE_DATA_LOSS ->
          List.of(
              none(
                  ANY_REDIS + "|" + SQL, "its tokens are ahead of its clock until that catches up"),
              none(
                  "zookeeper|etcd|consul|memory|" + ON_RECORDS,
                  "tokens come from a counter, which starts again in an empty store"));
      case WAKES_WAITERS ->
          List.of(
              set(ANY_REDIS, "Allow the user Latchkey's channels:", "&latchkey/v1/*"),
              set("jdbc:postgresql", "Connect to the server itself, not to a pooler."),
              set(MONGODB, "Run a replica set, and allow the user this action:", "changeStream"),
              none(POLLED, "waiters poll. A shorter pollInterval in the URL has them ask sooner"),
              none("jdbc:.*", "waiters poll"));
    };
  }

  private static Case set(String schemes, String text, String... settings) {
    return new Case(schemes, new Remedy(true, text, List.of(settings)));
  }

  private static Case none(String schemes, String why) {
    return new Case(schemes, new Remedy(false, "No setting changes this: " + why + ".", List.of()));
  }
}
