package dev.latchkey.dynamodb;

import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClientBuilder;

/** The client that is made from a URL. */
final class OwnClient implements Client {
  /** Leaves a cold JVM time for its first request, however short the store timeout is. */
  private static final Duration LEAST_TIMEOUT = Duration.ofSeconds(2);

  private final StoreContext context;
  private final DynamoDbClient sdk;
  private volatile StoreUrl url;

  OwnClient(StoreUrl url, StoreContext context) {
    if (url.user().isPresent() != url.password().isPresent()) {
      throw new IllegalArgumentException(
          "Give DynamoDB an access key id as the user and its secret as the password, or neither");
    }
    this.url = url;
    this.context = context;
    Duration timeout = timeout(context);
    // If a firewall forgets all connections, the idle ones must be gone before the holds are.
    Duration idleTime = Collections.max(List.of(timeout, context.lease().dividedBy(2)));
    Optional<Endpoint> endpoint = url.option("endpoint", Endpoint::new);
    DynamoDbClientBuilder builder =
        DynamoDbClient.builder()
            .region(region(url))
            .overrideConfiguration(calls -> calls.retryStrategy(AwsRetryStrategy.doNotRetry()))
            .httpClientBuilder(
                Apache5HttpClient.builder()
                    .maxConnections(Options.MAX_CALLS)
                    .connectionTimeout(timeout)
                    .socketTimeout(timeout)
                    .connectionMaxIdleTime(idleTime)
                    .dnsResolver(endpoint.orElse(null))
                    .proxyConfiguration(
                        endpoint
                            .map(Endpoint::proxy)
                            .orElseGet(() -> ProxyConfiguration.builder().build()))
                    .useIdleConnectionReaper(false));
    endpoint.map(Endpoint::uri).ifPresent(builder::endpointOverride);
    if (url.user().isPresent()) {
      AwsCredentialsProvider latest = () -> credentials(this.url);
      builder.credentialsProvider(latest);
    }
    this.sdk = builder.build();
  }

  static Duration timeout(StoreContext context) {
    return Collections.max(List.of(LEAST_TIMEOUT, context.storeTimeout()));
  }

  @Override
  public DynamoDbClient sdk() {
    return sdk;
  }

  @Override
  public @Nullable AwsRequestOverrideConfiguration overrides() {
    return null;
  }

  @Override
  public <T> T withLogin(Callable<T> call) throws Exception {
    StoreUrl used = url;
    try {
      return call.call();
    } catch (AwsServiceException e) {
      if (used.user().isEmpty() || !Errors.isDenial(e)) {
        throw e;
      }
      url = Blocking.get(used.withFreshCredentials(), context.storeTimeout());
      if (credentials(url).equals(credentials(used))) {
        throw e;
      }
      return call.call();
    }
  }

  @Override
  public void close() {
    sdk.close();
  }

  private static AwsCredentials credentials(StoreUrl url) {
    return AwsBasicCredentials.create(url.user().orElseThrow(), url.password().orElseThrow());
  }

  // Not the SDK's default. Two hosts with different ones would each create a table and hold a lock.
  private static Region region(StoreUrl url) {
    return url.option("region")
        .map(name -> name.toLowerCase(Locale.ROOT))
        .filter(name -> name.matches("[a-z0-9]+(-[a-z0-9]+){0,5}"))
        .map(Region::of)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Name the table's region, as in " + url + "?region=eu-west-1"));
  }
}
