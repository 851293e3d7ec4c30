/** Locks on Azure Blob Storage. */
module dev.latchkey.azure {
  requires transitive dev.latchkey;
  requires transitive com.azure.storage.blob;
  requires com.azure.core.http.jdk.httpclient;
  requires java.xml;
  requires static com.azure.identity;

  exports dev.latchkey.azure;

  provides dev.latchkey.spi.LockProvider with
      dev.latchkey.azure.AzureBlobLockProvider;
}
