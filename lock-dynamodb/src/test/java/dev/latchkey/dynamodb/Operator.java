package dev.latchkey.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import dev.latchkey.servers.DynaliteServer;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClientBuilder;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Reads and changes tables without Latchkey. */
record Operator(DynamoDbClient sdk) implements AutoCloseable {
  Operator(DynaliteServer server) {
    this(clientOf(server.endpoint()).build());
  }

  static DynamoDbClientBuilder clientOf(String endpoint) {
    return DynamoDbClient.builder()
        .endpointOverride(URI.create(endpoint))
        .region(Region.of(DynaliteServer.REGION))
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("OPERATOR", "made-up")));
  }

  /** Returns the items whose keys have a prefix, with each attribute that is a string. */
  List<Map<String, String>> items(String table, String prefix) {
    return sdk.scanPaginator(scan -> scan.tableName(table)).items().stream()
        .map(Operator::strings)
        .filter(item -> item.get("id").startsWith(prefix))
        .toList();
  }

  void put(String table, Map<String, String> item) {
    Map<String, AttributeValue> attributes = new HashMap<>();
    item.forEach((name, value) -> attributes.put(name, fromS(value)));
    sdk.putItem(put -> put.tableName(table).item(attributes));
  }

  void delete(String table, String key) {
    sdk.deleteItem(delete -> delete.tableName(table).key(Map.of("id", fromS(key))));
  }

  @Override
  public void close() {
    sdk.close();
  }

  private static Map<String, String> strings(Map<String, AttributeValue> item) {
    Map<String, String> strings = new HashMap<>();
    item.forEach((name, value) -> strings.put(name, value.s()));
    return strings;
  }
}
