package dev.latchkey.azure;

import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.ListBlobsOptions;
import dev.latchkey.servers.AzuriteServer;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import java.time.Duration;

class AzureBlobTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    AzuriteServer server = new AzuriteServer();
    BlobContainerClient operator = Azurite.container(server, "latchkey");
    // Azurite has one clock, so it needs no margin.
    return ServerFixtures.of(server.url() + "&clockMargin=0s", server)
        .without(Capability.RESTART, "Azurite loses its data when it is killed")
        .withSlack(Duration.ofMillis(2_500))
        .withParallelism(4)
        .withDeletion(
            (namespace, name) ->
                operator
                    .getBlobClient(BlobRecords.FOLDER + RecordLocks.keyOf(namespace, name))
                    .deleteIfExists())
        .withEntryCount(
            namespace -> {
              String prefix = BlobRecords.FOLDER + RecordLocks.prefixOf(namespace);
              return operator.listBlobs(new ListBlobsOptions().setPrefix(prefix), null).stream()
                  .count();
            });
  }
}
