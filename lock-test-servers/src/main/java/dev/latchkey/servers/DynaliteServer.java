package dev.latchkey.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Dynalite, which emulates Amazon DynamoDB and keeps its tables on disk. It takes any access key,
 * so {@link #withUser} changes only the URL. It has no TLS.
 */
public final class DynaliteServer extends SingleServer<DynaliteServer> {
  /** The region in {@link #url()}. */
  public static final String REGION = "us-east-1";

  /** Dynalite would exit when a client goes away in the middle of a request. */
  private static final String SURVIVE_ABORTS =
      "process.on('uncaughtException', e => { if (e.code !== 'ECONNRESET') throw e; });";

  private final Path script = installed("dynalite");
  private Duration creationTime = Duration.ZERO;

  /** Reserves a port for a server that is not yet started. */
  public DynaliteServer() {
    super(nodeLauncher(), "MADEUPKEY");
    // Without one in the URL, the SDK would look for real credentials.
    withPassword("made-up-s3cret");
  }

  /** Keeps each new table in the state CREATING for so long, from the next start on. */
  public DynaliteServer withCreationTime(Duration time) {
    creationTime = time;
    return this;
  }

  /** Returns the URL of the table {@code latchkey}, through a port. */
  @Override
  public String urlAt(int port) {
    return "dynamodb://%slatchkey?region=%s&endpoint=http://%s:%d"
        .formatted(userInfo(), REGION, Port.HOST, port);
  }

  /** Returns {@code http://127.0.0.1:PORT}, for the SDK's own clients. */
  public String endpoint() {
    return "http://" + address();
  }

  /** Reads the version of the package, since the program has no option that prints it. */
  @Override
  public String version() {
    Path manifest = Io.get(script::toRealPath).resolveSibling("package.json");
    return Io.get(() -> Files.readString(manifest))
        .replaceFirst("(?s).*?\"version\":\\s*\"([^\"]+)\".*", "$1");
  }

  @Override
  List<String> prepare() throws IOException {
    if (usesTls()) {
      throw new IOException("Dynalite cannot be given the test certificates");
    }
    return List.of(
        "--require=" + Files.writeString(file("survive-aborts.cjs"), SURVIVE_ABORTS),
        script.toString(),
        "--host=" + Port.HOST,
        "--port=" + port(),
        "--path=" + data(),
        "--createTableMs=" + creationTime.toMillis(),
        "--deleteTableMs=0");
  }

  @Override
  boolean isReady() {
    return log().contains("Dynalite listening");
  }

  private static Launcher nodeLauncher() {
    installed("dynalite");
    return new LocalLauncher(installed("node"), false);
  }

  /** Its makers publish no image, so there is no container to fall back on. */
  private static Path installed(String binary) {
    return SearchPath.standard()
        .find(List.of(binary))
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Found no "
                        + binary
                        + ". Install Node.js, and run 'npm install --global dynalite@4.0.0'."));
  }
}
