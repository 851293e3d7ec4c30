package dev.latchkey.bench.stores;

import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.specialized.BlobLeaseClient;
import com.azure.storage.blob.specialized.BlobLeaseClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import dev.latchkey.servers.AzuriteServer;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Azure Blob Storage's emulator, with the SDK's own blob leases as the peer. */
final class AzuriteDeployment extends Deployment {
  private static final int LEASE_SECONDS = 30;

  /** The SDK cannot wait for a lease. This is as often as Latchkey's waiters poll by default. */
  private static final long RETRY_MILLIS = 100;

  private static final Set<BlobErrorCode> EXISTS =
      Set.of(BlobErrorCode.BLOB_ALREADY_EXISTS, BlobErrorCode.LEASE_ID_MISSING);

  private final AzuriteServer server;

  AzuriteDeployment() {
    this(new AzuriteServer());
  }

  private AzuriteDeployment(AzuriteServer server) {
    super(List.of(server));
    this.server = server;
  }

  @Override
  public String url(List<Integer> ports) {
    return server.urlAt(ports.get(0));
  }

  @Override
  public long entryCount() {
    return connect(ports()).listBlobs().stream().count();
  }

  @Override
  List<Contender> others() {
    return List.of(
        Contender.peer("blob-lease", "`BlobLeaseClient`", this::leases),
        Contender.floor("two `setMetadata`", this::floor));
  }

  private Connected leases(List<Integer> ports) {
    BlobContainerClient container = connect(ports);
    return new Connected(
        name -> {
          BlobLeaseClient lease =
              new BlobLeaseClientBuilder()
                  .blobClient(blob(container, "lease/" + name))
                  .buildClient();
          return Mutex.of(() -> acquire(lease), lease::releaseLease);
        },
        () -> {});
  }

  private Connected floor(List<Integer> ports) {
    BlobContainerClient container = connect(ports);
    return new Connected(
        name -> {
          BlobClient blob = blob(container, "floor/" + name);
          return Mutex.of(
              () -> blob.setMetadata(Map.of("held", "yes")), () -> blob.setMetadata(Map.of()));
        },
        () -> {});
  }

  private static void acquire(BlobLeaseClient lease) throws InterruptedException {
    while (true) {
      try {
        lease.acquireLease(LEASE_SECONDS);
        return;
      } catch (BlobStorageException e) {
        if (!BlobErrorCode.LEASE_ALREADY_PRESENT.equals(e.getErrorCode())) {
          throw e;
        }
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  private static BlobClient blob(BlobContainerClient container, String name) {
    BlobClient blob = container.getBlobClient(name);
    try {
      blob.getBlockBlobClient().upload(BinaryData.fromString(""));
    } catch (BlobStorageException e) {
      if (!EXISTS.contains(e.getErrorCode())) {
        throw e;
      }
    }
    return blob;
  }

  private BlobContainerClient connect(List<Integer> ports) {
    BlobContainerClient container =
        new BlobContainerClientBuilder()
            .endpoint(server.endpointAt(ports.get(0)))
            .containerName("latchkey")
            .credential(new StorageSharedKeyCredential(server.user(), server.password()))
            .httpClient(new JdkHttpClientBuilder().build())
            .buildClient();
    container.createIfNotExists();
    return container;
  }
}
