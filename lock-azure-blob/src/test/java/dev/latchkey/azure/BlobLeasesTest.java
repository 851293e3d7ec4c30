package dev.latchkey.azure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.specialized.BlobLeaseClient;
import com.azure.storage.blob.specialized.BlobLeaseClientBuilder;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.LossReason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Latchkey beside the SDK's own {@link BlobLeaseClient}. */
class BlobLeasesTest extends OnAzurite {
  private final LockClient locks = connect("blobLeases=true");
  private final BlobClient blob = container.getBlobClient("shop/report");
  private final BlobLeaseClient theirs =
      new BlobLeaseClientBuilder().blobClient(blob).buildClient();

  @Test
  void aHolderKeepsALeaseClientOutUntilItReleases() {
    LockHandle held = hold(locks.lock("report"));
    assertThat(tryTheirs()).isFalse();

    held.close();
    assertThat(tryTheirs()).isTrue();
  }

  @Test
  void aLeaseClientKeepsLatchkeyOutAndItsBlobIsLeftAsItWas() throws Exception {
    blob.getBlockBlobClient().upload(BinaryData.fromString("their data"));
    String etag = blob.getProperties().getETag();
    assertThat(tryTheirs()).isTrue();
    assertThat(isFree(locks.lock("report"))).isFalse();
    assertThat(locks.admin().inspect("report").holders()).isEmpty();

    CompletableFuture<LockHandle> waiter = locks.lock("report").acquireAsync(PATIENCE);
    await().during(Duration.ofMillis(500)).atMost(PATIENCE).until(() -> !waiter.isDone());
    theirs.releaseLease();
    waiter.get(30, SECONDS).close();
    assertThat(blob.getProperties().getETag()).isEqualTo(etag);
  }

  @Test
  void theyNeverOverlapWhenBothKeepTrying() {
    hold(locks.lock("report")).close();
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger ourTurns = new AtomicInteger();
    AtomicInteger theirTurns = new AtomicInteger();
    AtomicInteger overlaps = new AtomicInteger();
    Runnable work =
        () -> {
          overlaps.addAndGet(inside.getAndIncrement());
          blob.exists();
          inside.decrementAndGet();
        };
    long end = System.nanoTime() + PATIENCE.toNanos();
    CompletableFuture<Void> ours =
        CompletableFuture.runAsync(
            () -> {
              while (Math.min(ourTurns.get(), theirTurns.get()) < 15 && System.nanoTime() < end) {
                try (LockHandle held = locks.lock("report").acquire(PATIENCE)) {
                  work.run();
                  ourTurns.incrementAndGet();
                }
              }
            },
            task -> new Thread(task).start());
    while (!ours.isDone()) {
      if (theirTurns.get() <= ourTurns.get() && tryTheirs()) {
        work.run();
        theirs.releaseLease();
        theirTurns.incrementAndGet();
      }
      blob.exists();
    }

    ours.join();
    assertThat(overlaps).hasValue(0);
    assertThat(Math.min(ourTurns.get(), theirTurns.get())).isGreaterThanOrEqualTo(15);
  }

  @Test
  void aLeaseThatIsBrokenIsReportedAsLost() throws Exception {
    LockHandle held = hold(connect("blobLeases=true&lease=6s").lock("report"));
    theirs.breakLeaseWithResponse(0, null, null, Context.NONE);

    assertThat(held.whenLost().toCompletableFuture().get(30, SECONDS))
        .isEqualTo(LossReason.REMOVED);
  }

  @Test
  void aRevokeFreesTheLeaseToo() {
    hold(locks.lock("report"));
    LockClient operator = connect("blobLeases=true");
    String id = operator.admin().inspect("report").holders().get(0).id();

    assertThat(operator.admin().revoke("report", id)).isTrue();
    assertThat(tryTheirs()).isTrue();
  }

  @Test
  void aClientWithoutTheOptionIsExcludedByTheRecord() {
    hold(locks.semaphore("report", 1));

    assertThat(isFree(connect("").semaphore("report", 1))).isFalse();
  }

  @Test
  void aReadLockIsRefused() {
    assertThatThrownBy(() -> locks.readWriteLock("report").readLock().acquire(PATIENCE))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("there are no read locks");
  }

  @Test
  void aNameThatIsNoBlobsIsRefused() {
    for (String unfit : List.of("../other", "a/", "a//b", "a.", "a\\b", "a\nb")) {
      assertThatThrownBy(() -> locks.lock(unfit).acquire(PATIENCE))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("a name must also be a blob's");
    }
  }

  private boolean tryTheirs() {
    try {
      theirs.acquireLease(60);
      return true;
    } catch (BlobStorageException e) {
      assertThat(e.getErrorCode()).isEqualTo(BlobErrorCode.LEASE_ALREADY_PRESENT);
      return false;
    }
  }
}
