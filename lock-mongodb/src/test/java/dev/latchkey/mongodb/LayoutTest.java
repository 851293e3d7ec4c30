package dev.latchkey.mongodb;

import static com.mongodb.client.model.Filters.eq;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import java.time.Duration;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** Version 1 of the layout. Running clients rely on these literals, so they never change. */
class LayoutTest extends OnOneMember {
  private static final String NAME = "order 7/\u00e9";
  private static final String KEY =
      "8d9001d32c6a703d9592-nl-6f7264657220372fc3a9-586dc649beb844618e4a951ed2d537fd33109ca2";

  @Test
  void writesADocumentOfThreeStrings() {
    connect(url() + "&namespace=shop").lock(NAME).acquire(PATIENCE);

    Document stored = collection("latchkey").find(eq(KEY)).first();
    assertThat(stored).containsOnlyKeys("_id", "version", "text");
    assertThat(stored.getString("version")).matches("[0-9a-f-]{36}-\\d+");
    assertThat(stored.getString("text"))
        .matches("latchkey-1 order\\+7%2F%C3%A9 \\S+ 64 65536 0\n\\S+ X 1 \\d{13} 30000 host=.*\n");
  }

  @Test
  void readsSuchADocument() {
    String text =
        """
        latchkey-1 order+7%2F%C3%A9 v1 64 65536 0
        00000000000000000001-1 X 1 4000000000000 3000 host=till-7
        """;
    collection("latchkey")
        .insertOne(new Document("_id", KEY).append("version", "v2").append("text", text));
    LockClient locks = connect(url() + "&namespace=shop");

    assertThat(locks.lock(NAME).tryAcquire(Duration.ZERO)).isEmpty();
    assertThat(locks.admin().inspect(NAME).holders().get(0).host()).hasValue("till-7");
  }

  @Test
  void aDocumentOfAnotherShapeIsLeftAlone() {
    Document foreign = new Document("_id", KEY).append("owner", "someone");
    collection("latchkey").insertOne(foreign);
    LockClient locks = connect(url() + "&namespace=shop");

    assertRefused(() -> locks.lock(NAME).acquire(PATIENCE), KEY, "not one of Latchkey's");
    assertThat(collection("latchkey").find(eq(KEY))).containsExactly(foreign);
  }
}
