package dev.latchkey.servers;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Azurite, Microsoft's emulator of Azure Blob Storage, with its telemetry off. It has one account,
 * whose name and key are fixed and public. It keeps its data in memory, since its files would not
 * outlive a kill either.
 */
public final class AzuriteServer extends SingleServer<AzuriteServer> {
  private static final Program PROGRAM =
      new Program(
          List.of("azurite-blob"),
          "npm install --global azurite@3.35.0",
          "mcr.microsoft.com/azure-storage/azurite:3.35.0",
          false);
  private static final String ACCOUNT = "devstoreaccount1";
  private static final String KEY =
      "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==";

  /** Reserves a port for a server that is not yet started. */
  public AzuriteServer() {
    super(PROGRAM.launcher(), ACCOUNT);
    withPassword(KEY);
  }

  /** Returns the URL of the container {@code latchkey}, which its first client creates. */
  @Override
  public String urlAt(int port) {
    return "azure-blob://:%s@%s/latchkey?endpoint=%s"
        .formatted(Text.urlEncoded(KEY), ACCOUNT, endpointAt(port));
  }

  /**
   * Returns the address of the account's Blob service, for Azure's own clients. The account is
   * {@link #user()}, and its key is {@link #password()}.
   */
  public String endpoint() {
    return endpointAt(port());
  }

  /** Returns {@link #endpoint()} with another loopback port, such as that of a proxy. */
  public String endpointAt(int port) {
    return (usesTls() ? "https://" : "http://") + Port.HOST + ":" + port + "/" + ACCOUNT;
  }

  @Override
  List<String> prepare() {
    if (!user().equals(ACCOUNT) || !password().equals(KEY)) {
      throw new IllegalStateException("Azurite's account and key cannot be changed");
    }
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--blobHost=" + Port.HOST,
                "--blobPort=" + port(),
                "--inMemoryPersistence",
                "--disableTelemetry",
                "--skipApiVersionCheck",
                // Otherwise it takes the first label of a host's name for the account.
                "--disableProductStyleUrl",
                "--silent"));
    if (usesTls()) {
      arguments.add("--cert=" + file(TestCertificates.SERVER_CERTIFICATE));
      arguments.add("--key=" + file(TestCertificates.SERVER_KEY));
    }
    return arguments;
  }

  @Override
  boolean isReady() throws IOException {
    return log().contains("successfully listens");
  }
}
