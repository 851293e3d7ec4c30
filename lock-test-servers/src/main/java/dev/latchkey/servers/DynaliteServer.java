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

  private static final Program PROGRAM =
      new Program(List.of("dynalite"), "npm install --global dynalite@4.0.0", "", false);

  private Duration creationTime = Duration.ZERO;

  /** Reserves a port for a server that is not yet started. */
  public DynaliteServer() {
    // Its makers publish no image.
    super(PROGRAM.launcher(SearchPath.standard(), () -> false), "MADEUPKEY");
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
    Path manifest = Io.get(Path.of(locate("dynalite"))::toRealPath).resolveSibling("package.json");
    return Io.get(() -> Files.readString(manifest))
        .replaceFirst("(?s).*?\"version\":\\s*\"([^\"]+)\".*", "$1");
  }

  @Override
  List<String> prepare() throws IOException {
    if (usesTls()) {
      throw new IOException("Dynalite cannot be given the test certificates");
    }
    return List.of(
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
}
