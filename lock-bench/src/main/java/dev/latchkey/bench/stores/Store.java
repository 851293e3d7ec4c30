package dev.latchkey.bench.stores;

import java.util.Locale;
import java.util.function.Supplier;

/** The stores that are measured. */
public enum Store {
  REDIS("Redis", RedisDeployment::single),
  SENTINEL("Sentinel", RedisGroupDeployment::sentinel),
  CLUSTER("Cluster", RedisGroupDeployment::cluster),
  REDLOCK("Redlock", RedisDeployment::redlock),
  ZOOKEEPER("ZooKeeper", ZooKeeperDeployment::new),
  ETCD("etcd", EtcdDeployment::new),
  CONSUL("Consul", ConsulDeployment::new),
  POSTGRESQL("PostgreSQL", PostgresDeployment::new),
  MARIADB("MariaDB", MariaDbDeployment::new),
  MONGODB("MongoDB", MongoDeployment::new),
  DYNAMODB("DynamoDB (Dynalite)", DynamoDbDeployment::new),
  AZURE("Azure (Azurite)", AzuriteDeployment::new);

  private final String title;

  @SuppressWarnings("ImmutableEnumChecker") // A constructor reference has no state.
  private final Supplier<Deployment> deployments;

  Store(String title, Supplier<Deployment> deployments) {
    this.title = title;
    this.deployments = deployments;
  }

  /** Returns its name in the report. */
  public String title() {
    return title;
  }

  /** Returns new servers, not yet started. */
  public Deployment deploy() {
    return deployments.get();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
