package dev.latchkey.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockClient;
import dev.latchkey.dynamodb.Gateway.Reply;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;

class TableTest extends OnEmulator {
  @Test
  void clientsThatAllFindItMissingCreateOneTableAndWaitForIt() {
    var together = new CyclicBarrier(3);
    gateway.rule =
        request -> {
          if (request.operation().equals("CreateTable")) {
            Assertions.assertDoesNotThrow(() -> together.await());
          }
          return request.forward();
        };

    List<CompletableFuture<Boolean>> claims =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> connect("").tryClaim("job", Duration.ofHours(1)),
                        task -> new Thread(task).start()))
            .limit(3)
            .toList();

    assertThat(claims).map(CompletableFuture::join).containsExactlyInAnyOrder(true, false, false);
  }

  @Test
  void aNewTableThatIsNotYetDescribedIsWaitedFor() {
    var describes = new AtomicInteger();
    gateway.rule =
        request ->
            request.operation().equals("DescribeTable") && describes.incrementAndGet() <= 3
                ? Reply.error(400, "ResourceNotFoundException")
                : request.forward();

    assertThat(connect("").lock("a").tryAcquire(Duration.ZERO)).isPresent();
  }

  @Test
  void aTableThatTakesTooLongIsNamedAsTheCauseAndIsNoRefusal() {
    gateway.rule = request -> new Reply(200, describe(request).replace("ACTIVE", "CREATING"));
    create("id");

    assertThatThrownBy(() -> connect(""))
        .hasMessageContaining("still creating")
        .matches(e -> Failures.find(e, StoreRefusedException.class).isEmpty());
  }

  @Test
  void createFalseSaysWhatToCreateAndTakesThatTable() {
    assertRefused(
        () -> connect("&create=false"),
        "aws dynamodb create-table --table-name " + table,
        "AttributeName=id,KeyType=HASH");
    create("id");

    assertThat(connect("&create=No").lock("a").tryAcquire(Duration.ZERO)).isPresent();
    assertThat(gateway.bodiesOf("CreateTable")).isEmpty();
  }

  @Test
  void aDroppedTableIsMadeAgainOnlyWhereThatIsAllowed() {
    connect("").close();
    LockClient careful = connect("&create=false");
    OPERATOR.sdk().deleteTable(drop -> drop.tableName(table));

    assertRefused(() -> careful.lock("a").acquire(PATIENCE), "does not exist");

    LockClient locks = connect("");
    OPERATOR.sdk().deleteTable(drop -> drop.tableName(table));
    assertThat(locks.lock("a").tryAcquire(PATIENCE)).isPresent();
  }

  @Test
  void aTableWithAnotherKeyIsRefused() {
    create("key");

    assertRefused(() -> connect(""), table, "partition key id");
  }

  @Test
  void aGlobalTableIsRefused() {
    create("id");
    String replicas = "\"Replicas\":[{\"RegionName\":\"eu-west-1\"}],\"TableName\"";
    gateway.rule = request -> new Reply(200, describe(request).replace("\"TableName\"", replicas));

    assertRefused(() -> connect(""), "global table");
  }

  private static String describe(Gateway.Request request) {
    return request.forward().body();
  }

  private void create(String key) {
    OPERATOR
        .sdk()
        .createTable(
            create ->
                create
                    .tableName(table)
                    .keySchema(
                        KeySchemaElement.builder().attributeName(key).keyType("HASH").build())
                    .attributeDefinitions(
                        AttributeDefinition.builder().attributeName(key).attributeType("S").build())
                    .billingMode("PAY_PER_REQUEST"));
  }
}
