package dev.latchkey.cli.internal.run;

import dev.latchkey.cli.internal.common.Store;
import dev.latchkey.spi.StoreUrl;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Takes a store's passwords out of an environment, for {@code --hide-password}. */
final class Passwords {
  /** The JVM's options may have the password of a key store. */
  private static final List<String> OWN_VARIABLES =
      List.of(Store.URL_VARIABLE, Store.BRIDGE_VARIABLE, "LATCHKEY_JAVA_OPTS");

  /** Where a cloud's SDK looks when the URL has no password. */
  private static final Map<String, List<String>> SDK_VARIABLES =
      Map.of(
          "dynamodb",
          List.of("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
          "azure-blob",
          List.of("AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PASSWORD", "AZURE_PASSWORD"));

  /** As typed: before the hosts, or in an option such as sentinelPassword or a driver's. */
  private static final List<Pattern> IN_URL =
      List.of(
          Pattern.compile("://[^:/?]*:([^?]+)@"),
          Pattern.compile("password\\d?\\s*=([^&;]+)", Pattern.CASE_INSENSITIVE));

  private Passwords() {}

  static void removeFrom(Map<String, String> environment, Store store) {
    // Both stores of a bridge may name one variable, which the first removal would hide.
    Map<String, String> whole = Map.copyOf(environment);
    Stream.concat(Stream.of(store.url()), store.bridgeFrom().stream())
        .forEach(url -> remove(environment, url.strip(), whole));
    OWN_VARIABLES.forEach(environment::remove);
  }

  private static void remove(
      Map<String, String> environment, String typed, Map<String, String> whole) {
    StoreUrl url = StoreUrl.parse(typed);
    Optional<String> variable = url.option("passwordEnv");
    if (url.password().isEmpty() && variable.isEmpty() && url.option("passwordFile").isEmpty()) {
      SDK_VARIABLES.getOrDefault(url.scheme(), List.of()).forEach(environment::remove);
    }
    // A driver's URL can have a password in a form of its own, as in Oracle's user/password@host.
    if (typed.contains("@")) {
      environment.values().removeIf(value -> value.contains(typed));
    }
    Stream.of(
            url.password().stream(),
            variable.map(whole::get).stream(),
            IN_URL.stream().flatMap(form -> form.matcher(typed).results()).map(in -> in.group(1)))
        .flatMap(passwords -> passwords)
        .map(Passwords::asWholeField)
        .forEach(field -> environment.values().removeIf(field.asPredicate()));
  }

  /** A password such as "postgres" must not take the PATH with it. */
  private static Pattern asWholeField(String password) {
    return Pattern.compile("(^|[:=])\\s*" + Pattern.quote(password.strip()) + "($|[@&;\\s])");
  }
}
