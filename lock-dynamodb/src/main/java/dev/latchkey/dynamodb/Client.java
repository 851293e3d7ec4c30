package dev.latchkey.dynamodb;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** The SDK's client, set up so that it sends each request once and waits for a bounded time. */
interface Client {
  DynamoDbClient sdk();

  /** Returns what every request must carry for that, if anything. */
  @Nullable AwsRequestOverrideConfiguration overrides();

  /** Makes a call, and makes it again if it was denied and there are newer credentials. */
  <T> T withLogin(Callable<T> call) throws Exception;

  void close();
}
