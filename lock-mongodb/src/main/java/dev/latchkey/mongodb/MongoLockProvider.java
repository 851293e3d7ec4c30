package dev.latchkey.mongodb;

import dev.latchkey.spi.Durations;
import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Serves the driver's own URLs, {@code mongodb://host:port/DATABASE} and {@code mongodb+srv://}.
 */
public final class MongoLockProvider implements LockProvider {
  /** The options that do not go to the driver. */
  static final Set<String> OPTIONS =
      Stream.concat(Stream.of("clockMargin"), TlsFiles.OPTIONS.stream())
          .collect(Collectors.toUnmodifiableSet());

  /** For the service loader. */
  public MongoLockProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("mongodb", "mongodb+srv");
  }

  @Override
  public Set<String> options(String scheme) {
    return OPTIONS;
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    String[] path = url.path().split("\\.", 2);
    if (path[0].isEmpty()) {
      throw new IllegalArgumentException(
          "Name the database for the locks, as in " + url.scheme() + "://HOST/DATABASE");
    }
    Options options =
        new Options(
            path[0],
            path.length == 2 ? path[1] : Options.COLLECTION,
            url.flag("create").orElse(true),
            url.option("clockMargin", Durations::parse).orElse(Options.CLOCK_MARGIN));
    return MongoRecords.open(() -> new OwnClient(url, context), options, context, url.toString());
  }
}
