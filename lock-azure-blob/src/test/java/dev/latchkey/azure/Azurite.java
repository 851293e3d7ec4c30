package dev.latchkey.azure;

import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import dev.latchkey.servers.AzuriteServer;

/** Azure's own client, as an operator or another program would use it. */
final class Azurite {
  private Azurite() {}

  static BlobContainerClientBuilder builder(AzuriteServer server, String container) {
    return new BlobContainerClientBuilder()
        .endpoint(server.endpoint())
        .containerName(container)
        .credential(new StorageSharedKeyCredential(server.user(), server.password()));
  }

  static BlobContainerClient container(AzuriteServer server, String container) {
    return builder(server, container).buildClient();
  }
}
