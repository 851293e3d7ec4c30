package dev.latchkey.dynamodb;

import dev.latchkey.spi.StoreRefusedException;
import java.util.List;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.ResourceInUseException;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;
import software.amazon.awssdk.services.dynamodb.model.TableStatus;

/** Checks the table, and creates it if that is allowed. */
record Table(Client client, Options options, boolean adminOnly) {
  static final String KEY = "id";

  private static final KeySchemaElement PARTITION_KEY =
      KeySchemaElement.builder().attributeName(KEY).keyType(KeyType.HASH).build();
  private static final AttributeDefinition KEY_TYPE =
      AttributeDefinition.builder().attributeName(KEY).attributeType(ScalarAttributeType.S).build();

  /**
   * Returns whether the table serves. If it is missing, starts to create it.
   *
   * @throws StoreRefusedException if it is unfit for locks, or is missing and must not be created
   */
  boolean ensure() {
    try {
      TableDescription table =
          client
              .sdk()
              .describeTable(
                  request ->
                      request.tableName(options.table()).overrideConfiguration(client.overrides()))
              .table();
      if (table.tableStatus() == TableStatus.DELETING) {
        return false;
      }
      check(table);
      return table.tableStatus() != TableStatus.CREATING;
    } catch (ResourceNotFoundException missing) {
      create();
      return false;
    }
  }

  private void check(TableDescription table) {
    if (!table.keySchema().equals(List.of(PARTITION_KEY))
        || !table.attributeDefinitions().contains(KEY_TYPE)) {
      throw refusal("must have the partition key id, of type String, and no sort key");
    }
    if (!table.replicas().isEmpty()) {
      throw refusal(
          "is a global table, each of whose regions could grant the same lock. Use a table that"
              + " has no replicas");
    }
  }

  private void create() {
    if (adminOnly) {
      throw StoreRefusedException.notSetUp(
          "the table " + options.table() + " in this account and region");
    }
    if (!options.create()) {
      throw refusal(
          "does not exist in this account and region, and create=false. Create it with: aws"
              + " dynamodb create-table --table-name "
              + options.table()
              + " --key-schema AttributeName=id,KeyType=HASH --attribute-definitions"
              + " AttributeName=id,AttributeType=S --billing-mode PAY_PER_REQUEST");
    }
    try {
      client
          .sdk()
          .createTable(
              request ->
                  request
                      .tableName(options.table())
                      .keySchema(PARTITION_KEY)
                      .attributeDefinitions(KEY_TYPE)
                      .billingMode(BillingMode.PAY_PER_REQUEST)
                      .overrideConfiguration(client.overrides()));
    } catch (ResourceInUseException expected) {
      // Another client was first, or this one was: a new table is not described at once.
    }
  }

  private StoreRefusedException refusal(String reason) {
    return new StoreRefusedException("The table " + options.table() + " " + reason, null);
  }
}
