package dev.latchkey.bench.stores;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.amazonaws.services.dynamodbv2.AcquireLockOptions;
import com.amazonaws.services.dynamodbv2.AmazonDynamoDBLockClient;
import com.amazonaws.services.dynamodbv2.AmazonDynamoDBLockClientOptions;
import com.amazonaws.services.dynamodbv2.CreateDynamoDBTableOptions;
import com.amazonaws.services.dynamodbv2.LockItem;
import dev.latchkey.servers.DynaliteServer;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ProvisionedThroughput;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/** Dynalite, an emulator of DynamoDB, with Amazon's lock client as the peer. */
final class DynamoDbDeployment extends Deployment {
  private static final String PEER_TABLE = "peer";
  private static final Duration LEASE = Duration.ofSeconds(30);

  /** As often as Latchkey and the peers on SQL. Its own default is once a second. */
  private static final long POLL_MILLIS = 100;

  private final DynaliteServer server;

  DynamoDbDeployment() {
    this(new DynaliteServer());
  }

  private DynamoDbDeployment(DynaliteServer server) {
    super(List.of(server));
    this.server = server;
  }

  @Override
  public void start() throws Exception {
    super.start();
    try (DynamoDbClient client = connect(ports())) {
      var ignoredByTheEmulator =
          ProvisionedThroughput.builder().readCapacityUnits(1L).writeCapacityUnits(1L).build();
      AmazonDynamoDBLockClient.createLockTableInDynamoDB(
          CreateDynamoDBTableOptions.builder(client, ignoredByTheEmulator, PEER_TABLE).build());
    }
  }

  @Override
  public String url(List<Integer> ports) {
    return server.urlAt(ports.get(0));
  }

  @Override
  public long entryCount() {
    try (DynamoDbClient client = connect(ports())) {
      return client.scanPaginator(scan -> scan.tableName("latchkey")).stream()
          .mapToLong(ScanResponse::count)
          .sum();
    }
  }

  @Override
  List<Contender> others() {
    return List.of(
        Contender.peer("dynamodb-lock-client", "`dynamodb-lock-client`", this::lockClient),
        Contender.floor("`PutItem`, `DeleteItem`", this::floor));
  }

  private Connected lockClient(List<Integer> ports) {
    DynamoDbClient client = connect(ports);
    var locks =
        new AmazonDynamoDBLockClient(
            AmazonDynamoDBLockClientOptions.builder(client, PEER_TABLE)
                .withOwnerName(UUID.randomUUID().toString())
                .withTimeUnit(MILLISECONDS)
                .withLeaseDuration(LEASE.toMillis())
                .withHeartbeatPeriod(LEASE.dividedBy(3).toMillis())
                .withCreateHeartbeatBackgroundThread(true)
                .build());
    return new Connected(
        name -> {
          AcquireLockOptions options =
              AcquireLockOptions.builder(name)
                  .withTimeUnit(MILLISECONDS)
                  .withRefreshPeriod(POLL_MILLIS)
                  .withAdditionalTimeToWaitForLock(Duration.ofHours(1).toMillis())
                  .build();
          var held = new AtomicReference<LockItem>();
          return Mutex.of(
              () -> held.set(locks.acquireLock(options)), () -> locks.releaseLock(held.get()));
        },
        () -> {
          locks.close();
          client.close();
        });
  }

  private Connected floor(List<Integer> ports) {
    DynamoDbClient client = connect(ports);
    return new Connected(
        name -> {
          Map<String, AttributeValue> key = Map.of("key", fromS("floor-" + name));
          return Mutex.of(
              () -> client.putItem(put -> put.tableName(PEER_TABLE).item(key)),
              () -> client.deleteItem(delete -> delete.tableName(PEER_TABLE).key(key)));
        },
        client::close);
  }

  private DynamoDbClient connect(List<Integer> ports) {
    return DynamoDbClient.builder()
        .endpointOverride(URI.create("http://" + addresses(ports)))
        .region(Region.of(DynaliteServer.REGION))
        .credentialsProvider(
            StaticCredentialsProvider.create(
                AwsBasicCredentials.create(server.user(), server.password())))
        .build();
  }
}
