package dev.latchkey.dynamodb;

import dev.latchkey.spi.StoreContext;
import java.util.concurrent.Callable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkPlugin;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** The application's own client, whose retries and timeout each request overrides. */
record BorrowedClient(DynamoDbClient sdk, AwsRequestOverrideConfiguration overrides)
    implements Client {
  // A write lands, and its reply is lost. The SDK's copy would fail its condition, and so report
  // that nothing was written.
  private static final SdkPlugin NO_RETRIES =
      client -> client.overrideConfiguration(c -> c.retryStrategy(AwsRetryStrategy.doNotRetry()));

  BorrowedClient(DynamoDbClient sdk, StoreContext context) {
    this(
        sdk,
        AwsRequestOverrideConfiguration.builder()
            .addPlugin(NO_RETRIES)
            .apiCallTimeout(OwnClient.timeout(context))
            .build());
  }

  @Override
  public <T> T withLogin(Callable<T> call) throws Exception {
    return call.call();
  }

  @Override
  public void close() {}
}
