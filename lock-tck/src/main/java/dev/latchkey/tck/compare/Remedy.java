package dev.latchkey.tck.compare;

import dev.latchkey.Guarantee;
import java.util.List;

/**
 * What would make a store declare a guarantee that it lacks, as its page in the manual has it.
 *
 * @param isSetting false if nothing would, and then the text says why
 */
record Remedy(boolean isSetting, String text) {
  private static final String REDIS = "rediss?|redis-sentinel|redis-cluster";
  private static final String ANY_REDIS = REDIS + "|redlock";
  private static final String MYSQL = "jdbc:(mysql|mariadb)";
  private static final String SQL = "jdbc:postgresql|" + MYSQL;
  private static final String MONGODB = "mongodb(\\+srv)?";
  private static final String POLLED = "dynamodb|azure-blob";
  private static final String ON_RECORDS = "jdbc:.*|" + MONGODB + "|" + POLLED;

  private static final String SYNC_EACH_WRITE =
      "appendonly yes, appendfsync always and no-appendfsync-on-rewrite no";
  private static final String LET_IT_SEE = " Latchkey's user must be allowed INFO and CONFIG GET.";

  /** A remedy for the stores whose URL scheme matches a pattern. The first match counts. */
  private record Case(String schemes, Remedy remedy) {}

  static Remedy of(String scheme, Guarantee missing) {
    return casesOf(missing).stream()
        .filter(each -> scheme.matches(each.schemes()))
        .map(Case::remedy)
        .findFirst()
        .orElse(new Remedy(false, "No setting is known to change this."));
  }

  private static List<Case> casesOf(Guarantee missing) {
    return switch (missing) {
      case SURVIVES_RESTART ->
          List.of(
              set("rediss?", "Set " + SYNC_EACH_WRITE + ", and run no replica." + LET_IT_SEE),
              set("redlock", "On each node, set " + SYNC_EACH_WRITE + "." + LET_IT_SEE),
              none(REDIS, "a master may come back as the replica of one that missed its writes"),
              set("jdbc:postgresql", "Set fsync = on."),
              set(
                  MYSQL,
                  "Set innodb_flush_log_at_trx_commit = 1, and with a binary log sync_binlog = 1."),
              set("jdbc:sqlserver", "Set DELAYED_DURABILITY to DISABLED or ALLOWED."),
              set(
                  "jdbc:oracle",
                  "Take NOWAIT out of commit_wait and commit_write, and let Latchkey's user read"
                      + " v$parameter."),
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
                  "Run a replica set with more than one member that can be elected, and name it"
                      + " with replicaSet= in the URL."),
              none("memory", "it has one node"));
      case SURVIVES_CLOCK_JUMP ->
          List.of(none(ANY_REDIS + "|" + ON_RECORDS, "holds expire by the store's wall clock"));
      case NO_EVICTION ->
          List.of(
              set(
                  ANY_REDIS,
                  "Set maxmemory-policy noeviction. Latchkey's user must be allowed INFO."));
      case TOKENS_SURVIVE_DATA_LOSS ->
          List.of(
              none(
                  ANY_REDIS + "|" + SQL, "its tokens are ahead of its clock until that catches up"),
              none(
                  "zookeeper|etcd|consul|memory|" + ON_RECORDS,
                  "tokens come from a counter, which starts again in an empty store"));
      case WAKES_WAITERS ->
          List.of(
              set(
                  ANY_REDIS,
                  "Allow Latchkey's user the channels, with the ACL rule &latchkey/v1/*."),
              set("jdbc:postgresql", "Connect to the server itself, not to a pooler."),
              set(MONGODB, "Run a replica set, and allow Latchkey's user the action changeStream."),
              none(POLLED, "waiters poll. A shorter pollInterval in the URL has them ask sooner"),
              none("jdbc:.*", "waiters poll"));
    };
  }

  private static Case set(String schemes, String text) {
    return new Case(schemes, new Remedy(true, text));
  }

  private static Case none(String schemes, String why) {
    return new Case(schemes, new Remedy(false, "No setting changes this: " + why + "."));
  }
}
