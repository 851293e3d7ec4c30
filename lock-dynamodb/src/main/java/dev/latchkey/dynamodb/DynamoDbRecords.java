package dev.latchkey.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.record.DriverThreads;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.GetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/** An item for each record, and a request for each call. */
final class DynamoDbRecords implements RecordStore {
  private static final String VERSION = "version";
  private static final String TEXT = "text";
  private static final String HAS_VERSION = "version = :expected";
  private static final int PAGE = 100;
  private static final long TABLE_POLL_MILLIS = 200;

  private final Client client;
  private final Options options;
  private final StoreContext context;
  private final Table table;
  private final DriverThreads threads;

  DynamoDbRecords(Client client, Options options, StoreContext context) {
    this.client = client;
    this.options = options;
    this.context = context;
    this.table = new Table(client, options, context.isAdminOnly());
    this.threads = new DriverThreads("dynamodb", Options.MAX_CALLS, context);
  }

  @Override
  public CompletionStage<Void> prepare() {
    // This gives up before the kit does, so that the error can say why.
    long giveUpAt = context.nanoTime() + context.connectTimeout().toNanos() / 10 * 9;
    return threads.call(() -> awaitTable(giveUpAt)).thenRun(() -> {});
  }

  @Override
  public CompletionStage<Optional<StoredRecord>> read(String key) {
    return call(
        () ->
            Optional.of(get(key, true))
                .filter(GetItemResponse::hasItem)
                .map(found -> stored(found.item())));
  }

  @Override
  public CompletionStage<Optional<String>> write(
      String key, @Nullable String expected, String text) {
    return call(
        () -> {
          String version = UUID.randomUUID().toString();
          PutItemRequest put =
              PutItemRequest.builder()
                  .tableName(options.table())
                  .item(Map.of(Table.KEY, fromS(key), VERSION, fromS(version), TEXT, fromS(text)))
                  .conditionExpression(expected == null ? "attribute_not_exists(id)" : HAS_VERSION)
                  .expressionAttributeValues(expected == null ? null : expecting(expected))
                  .overrideConfiguration(client.overrides())
                  .build();
          return applied(() -> client.sdk().putItem(put)) ? Optional.of(version) : Optional.empty();
        });
  }

  @Override
  public CompletionStage<Boolean> delete(String key, String expected) {
    DeleteItemRequest delete =
        DeleteItemRequest.builder()
            .tableName(options.table())
            .key(primaryKey(key))
            .conditionExpression(HAS_VERSION)
            .expressionAttributeValues(expecting(expected))
            .overrideConfiguration(client.overrides())
            .build();
    return call(() -> applied(() -> client.sdk().deleteItem(delete)));
  }

  @Override
  public CompletionStage<RecordPage> list(String prefix, @Nullable String cursor) {
    ScanRequest scan =
        ScanRequest.builder()
            .tableName(options.table())
            .consistentRead(true)
            .filterExpression("begins_with(id, :prefix)")
            .expressionAttributeValues(Map.of(":prefix", fromS(prefix)))
            .exclusiveStartKey(cursor == null ? null : primaryKey(cursor))
            .limit(PAGE)
            .overrideConfiguration(client.overrides())
            .build();
    return call(
        () -> {
          ScanResponse page = client.sdk().scan(scan);
          return RecordPage.of(
              page.items().stream().map(DynamoDbRecords::stored).toList(),
              string(page.lastEvaluatedKey(), Table.KEY));
        });
  }

  // The cheapest request that needs no further right: a loose read of an item that never exists.
  @Override
  public CompletionStage<Instant> time() {
    return call(
        () ->
            Optional.ofNullable(get("time-" + context.clientId(), false).sdkHttpResponse())
                .flatMap(response -> response.firstMatchingHeader("Date"))
                .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
                .orElseThrow(
                    () ->
                        new StoreRefusedException(
                            "DynamoDB's answer has no Date header, by which locks expire. Reach"
                                + " it without DAX, or a proxy that removes the header",
                            null)));
  }

  @Override
  public RecordTraits traits() {
    return Options.traits(options.clockMargin(), options.pollInterval());
  }

  @Override
  public void close() {
    client.close();
    threads.close();
  }

  private boolean awaitTable(long giveUpAt) throws Exception {
    while (true) {
      try {
        if (client.withLogin(table::ensure)) {
          return true;
        }
      } catch (SdkException e) {
        if (!Errors.isBrief(e) || context.nanoTime() > giveUpAt) {
          throw Errors.translate(e);
        }
      }
      if (context.nanoTime() > giveUpAt) {
        throw new TimeoutException(
            "DynamoDB is still creating or deleting the table; try again in a moment");
      }
      Thread.sleep(TABLE_POLL_MILLIS);
    }
  }

  private <T> CompletionStage<T> call(Callable<T> request) {
    return threads.call(
        () -> {
          try {
            return client.withLogin(() -> orRemakeTable(request));
          } catch (SdkException e) {
            throw Errors.translate(e);
          }
        });
  }

  private <T> T orRemakeTable(Callable<T> request) throws Exception {
    try {
      return request.call();
    } catch (ResourceNotFoundException tableIsGone) {
      table.ensure();
      throw tableIsGone;
    }
  }

  private GetItemResponse get(String key, boolean consistent) {
    return client
        .sdk()
        .getItem(
            GetItemRequest.builder()
                .tableName(options.table())
                .key(primaryKey(key))
                .consistentRead(consistent)
                .overrideConfiguration(client.overrides())
                .build());
  }

  private static boolean applied(Runnable conditionalWrite) {
    try {
      conditionalWrite.run();
      return true;
    } catch (ConditionalCheckFailedException e) {
      return false;
    }
  }

  private static Map<String, AttributeValue> primaryKey(String key) {
    return Map.of(Table.KEY, fromS(key));
  }

  private static Map<String, AttributeValue> expecting(String version) {
    return Map.of(":expected", fromS(version));
  }

  private static StoredRecord stored(Map<String, AttributeValue> item) {
    String key = string(item, Table.KEY);
    String version = string(item, VERSION);
    String text = string(item, TEXT);
    if (key == null || version == null || text == null) {
      throw new StoreRefusedException("The item " + key + " is not one of Latchkey's", null);
    }
    return StoredRecord.of(key, version, text);
  }

  private static @Nullable String string(Map<String, AttributeValue> item, String attribute) {
    AttributeValue value = item.get(attribute);
    return value == null ? null : value.s();
  }
}
