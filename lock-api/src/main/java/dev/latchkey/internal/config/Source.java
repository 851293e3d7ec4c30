package dev.latchkey.internal.config;

import static java.util.Objects.requireNonNull;

import dev.latchkey.Credentials;
import dev.latchkey.internal.time.KeepsTime;
import dev.latchkey.internal.time.TimeSource;
import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spi.StoreUrl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a store comes from: a URL, or a provider's typed settings.
 *
 * @param url the URL, if there is one
 * @param time gives the time that a new client goes by
 */
public record Source(Optional<StoreUrl> url, StoreSettings opener, Supplier<TimeSource> time) {
  private record Fixed(Credentials get) implements Supplier<Credentials> {}

  /**
   * Finds a URL's provider and reads its secrets. Credentials that are given win over the URL's.
   */
  public static Source of(String text, Supplier<Credentials> given) {
    StoreUrl typed = StoreUrl.parse(text);
    LockProvider provider = Providers.find(typed);
    typed.flag("create"); // Refuses a bad value, also for a store that has nothing to create.
    StoreUrl url;
    // A pipe can be read only once.
    boolean hasFile =
        typed.option("passwordFile", Path::of).filter(Files::isRegularFile).isPresent();
    if (given instanceof Fixed && !hasFile) {
      Credentials only = credentials(typed, given);
      url = typed.withCredentials(only.user(), only.password());
    } else {
      url = typed.withCredentialsFrom(() -> credentials(typed, given));
    }
    return new Source(
        Optional.of(url),
        context -> provider.open(url, context),
        provider instanceof KeepsTime own ? () -> own.timeOf(url) : TimeSource::system);
  }

  /** Like {@link #of(String, Supplier)}, with the URL's own credentials. */
  public static Source of(String text) {
    return of(text, fixed(null, null));
  }

  /** Wraps typed settings. */
  public static Source of(StoreSettings settings) {
    return new Source(Optional.empty(), settings, TimeSource::system);
  }

  /** Returns credentials that never change, and so need no thread to be read again. */
  public static Supplier<Credentials> fixed(@Nullable String user, @Nullable String password) {
    return new Fixed(new Credentials(user, password));
  }

  @Override
  public String toString() {
    return url.map(StoreUrl::toString).orElse("the lock store");
  }

  private static Credentials credentials(StoreUrl url, Supplier<Credentials> given) {
    Credentials set = requireNonNull(given.get(), "The supplier of credentials returned null");
    return set.password() != null ? set : new Credentials(set.user(), outsidePassword(url));
  }

  private static @Nullable String outsidePassword(StoreUrl url) {
    List<String> passwords =
        Stream.of(
                url.password(),
                url.option("passwordFile", Source::readFile),
                url.option("passwordEnv", Source::readVariable))
            .flatMap(Optional::stream)
            .toList();
    if (passwords.size() > 1) {
      throw new IllegalArgumentException(
          "Give the password once: in the URL, by passwordFile or by passwordEnv");
    }
    return passwords.isEmpty() ? null : passwords.get(0);
  }

  private static String readFile(String path) {
    try {
      // Editors add a line break and perhaps a byte order mark, and Windows' echo adds a space.
      return Files.readString(Path.of(path))
          .replaceFirst("^\\x{FEFF}", "")
          .lines()
          .findFirst()
          .map(String::strip)
          .filter(line -> !line.isEmpty())
          .orElseThrow(
              () ->
                  new IllegalArgumentException(
                      "the first line of " + Printable.quote(path) + " is empty"));
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot read "
              + Printable.quote(path)
              + " as UTF-8 text ("
              + e.getClass().getSimpleName()
              + ")",
          e);
    }
  }

  private static String readVariable(String name) {
    String value = System.getenv(name);
    if (value == null || value.isEmpty()) {
      throw new IllegalArgumentException(
          "the environment variable " + Printable.quote(name) + " is not set");
    }
    return value;
  }
}
