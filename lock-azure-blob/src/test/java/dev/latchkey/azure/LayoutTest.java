package dev.latchkey.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.specialized.BlobLeaseClient;
import com.azure.storage.blob.specialized.BlobLeaseClientBuilder;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Version 1 of the layout. Running clients rely on these literals, so they never change. */
class LayoutTest extends OnAzurite {
  private static final String LOCK =
      "latchkey-records/8d9001d32c6a703d9592-nl-6f726465722037-0fc89f8ae19394b48debd6353bb9ad3393f3bc79";
  private static final String COUNTER = "latchkey-records/8d9001d32c6a703d9592-t-9";
  private static final String ID = "0123456789abcdef0123-1z";

  @Test
  void writesAShortRecordAsMetadata() {
    LockHandle held = hold(connect("").lock("order 7"));

    assertThat(held.fencingToken()).isEqualTo(1);
    assertThat(container.listBlobs())
        .extracting(BlobItem::getName)
        .containsExactlyInAnyOrder(LOCK, COUNTER, "latchkey-records/clock");
    assertThat(metadata(LOCK).get("latchkey"))
        .matches(
            "latchkey-1\\+order%2B7\\+0x\\w+\\+64\\+65536\\+0%0A"
                + "[0-9a-f]{20}-\\w+\\+X\\+1\\+\\d{13}\\+30000\\+host%3D.*%0A");
    assertThat(metadata(COUNTER))
        .isEqualTo(Map.of("latchkey", "latchkey-1+++0+65536+9223372036854775807%0A"));
    assertThat(container.getBlobClient(LOCK).getProperties().getBlobSize()).isZero();
  }

  @Test
  void readsTheMetadataAndIgnoresTheContentBesideIt() {
    container.create();
    put(LOCK, "left from a longer queue")
        .setMetadata(
            Map.of(
                "latchkey",
                "latchkey-1+order%2B7+0x1+128+65536+0%0A"
                    + "0123456789abcdef0123-1z+X+65+4000000000000+30000+host%3Dtill-7%0A"));

    expectTheStoredHolder(connect(""));
  }

  @Test
  void readsTheContentOfABlobWithoutMetadata() {
    container.create();
    put(
        LOCK,
        "latchkey-1 order+7 0x1 128 65536 0\n"
            + "0123456789abcdef0123-1z X 65 4000000000000 30000 host=till-7\n");

    expectTheStoredHolder(connect(""));
  }

  @Test
  void aLongQueueMovesToTheContentAndBack() {
    LockClient locks = connect("");
    LockHandle held = hold(locks.fairLock("order 7"));
    List<CompletableFuture<LockHandle>> waiters =
        IntStream.range(0, 40)
            .mapToObj(i -> locks.fairLock("order 7").acquireAsync(PATIENCE))
            .toList();
    LockClient other = connect("");
    await().atMost(PATIENCE).until(() -> other.admin().inspect("order 7").waiterCount() == 40);

    assertThat(metadata(LOCK)).isEmpty();
    assertThat(container.getBlobClient(LOCK).downloadContent().toString())
        .startsWith("latchkey-1 order+7 0x")
        .hasLineCount(42);

    waiters.forEach(waiter -> waiter.cancel(false));
    await().atMost(PATIENCE).until(() -> other.admin().inspect("order 7").waiterCount() == 0);
    assertThat(metadata(LOCK)).containsOnlyKeys("latchkey");
    held.ensureHeld();
  }

  @Test
  void leasesABlobThatIsNamedAfterTheLockUnderAnIdFromTheRequests() {
    LockClient locks = connect("blobLeases=true");
    hold(locks.lock("order 7/\u00e9"));
    String request = locks.admin().inspect("order 7/\u00e9").holders().get(0).id();
    String leaseId = UUID.nameUUIDFromBytes(request.getBytes(UTF_8)).toString();

    BlobLeaseClient lease =
        new BlobLeaseClientBuilder()
            .blobClient(container.getBlobClient("shop/order 7/\u00e9"))
            .leaseId(leaseId)
            .buildClient();
    assertThat(lease.renewLease()).isEqualTo(leaseId);
  }

  private static void expectTheStoredHolder(LockClient locks) {
    assertThat(isFree(locks.lock("order 7"))).isFalse();
    assertThat(locks.admin().list("order"))
        .flatMap(LockInfo::holders)
        .singleElement()
        .returns(ID, Participant::id)
        .returns(Optional.of("till-7"), Participant::host);
    assertThat(locks.admin().revoke("order 7", ID)).isTrue();
    assertThat(isFree(locks.lock("order 7"))).isTrue();
  }

  private BlobClient put(String blob, String content) {
    BlobClient client = container.getBlobClient(blob);
    client.getBlockBlobClient().upload(BinaryData.fromString(content));
    return client;
  }

  private Map<String, String> metadata(String blob) {
    return container.getBlobClient(blob).getProperties().getMetadata();
  }
}
