package dev.latchkey.cli.internal.common;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that name the store, which may stand before or after a command's name. */
public class StoreOptions {
  @Option(
      names = "--url",
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      description = "The store, such as redis://localhost:6379. Default: $LATCHKEY_URL.")
  private @Nullable String url;

  @Option(
      names = "--bridge-from",
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      description = "The old store, while moving between two. Default: $LATCHKEY_BRIDGE_FROM.")
  private @Nullable String bridgeFrom;

  /** Returns the store that the options or the environment name, if they name one. */
  public Optional<Store> givenStore() {
    Optional<String> old = setting(bridgeFrom, Store.BRIDGE_VARIABLE);
    Optional<Store> store = setting(url, Store.URL_VARIABLE).map(given -> new Store(given, old));
    if (store.isEmpty() && old.isPresent()) {
      throw noStore();
    }
    return store;
  }

  public Store store() {
    return givenStore().orElseThrow(StoreOptions::noStore);
  }

  private static Optional<String> setting(@Nullable String option, String variable) {
    return Optional.ofNullable(option == null ? System.getenv(variable) : option)
        .filter(value -> !value.isBlank());
  }

  private static CommandFailure noStore() {
    return new CommandFailure(
        ExitCode.USAGE, "Name the store with --url or LATCHKEY_URL, as in redis://localhost:6379");
  }
}
