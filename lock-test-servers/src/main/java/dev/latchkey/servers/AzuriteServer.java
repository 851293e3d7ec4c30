package dev.latchkey.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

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
  private static final Program NODE =
      new Program(List.of("node"), "apt-get install nodejs", "node", false);
  private static final String ACCOUNT = "devstoreaccount1";
  private static final String KEY =
      "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==";

  /**
   * Every ten minutes Azurite would delete what old versions of blobs have left, in one step that
   * stops it for minutes after a busy run. This puts that off for three weeks.
   */
  private static final String PUT_OFF_CLEAN_UP =
      "require('node:module').createRequire(require('node:fs').realpathSync(process.argv[1]))"
          + "('./utils/constants').DEFAULT_GC_INTERVAL_MS = 2 ** 31 - 1;";

  /** Empty if it runs in a container, where it keeps its clean-up. */
  private final Optional<Path> script = findScript();

  /** Reserves a port for a server that is not yet started. */
  public AzuriteServer() {
    super(findScript().isPresent() ? NODE.launcher() : PROGRAM.launcher(), ACCOUNT);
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
  public String version() {
    return script
        .map(path -> runTool("node", path.toString(), "--version").strip())
        .orElseGet(super::version);
  }

  @Override
  List<String> prepare() throws IOException {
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
    if (script.isPresent()) {
      Path preload = Files.writeString(file("put-off-clean-up.cjs"), PUT_OFF_CLEAN_UP);
      arguments.addAll(0, List.of("--require=" + preload, script.get().toString()));
    }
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

  private static Optional<Path> findScript() {
    return SearchPath.standard().find(PROGRAM.binaries());
  }
}
