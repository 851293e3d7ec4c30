package dev.latchkey.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.Credentials;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * A store's URL: {@code scheme://user:password@host:port,host:port/path?option=value}.
 *
 * <p>Schemes and option names are read in any letter case, and spaces around the parts are ignored.
 * Parts are percent-decoded, and a {@code +} is a plus. Neither {@link #toString()} nor any error
 * shows a password. Immutable.
 */
public final class StoreUrl {
  /** The options that every URL may have. */
  public static final List<String> COMMON_OPTIONS =
      List.of(
          "lease",
          "namespace",
          "storeTimeout",
          "closeGrace",
          "maxWaiters",
          "deadlocks",
          "retain",
          "connect",
          "create",
          "passwordFile",
          "passwordEnv");

  // java.net.URI has no lists of hosts, and its errors quote the whole input, password and all.
  private static final Pattern SHAPE =
      Pattern.compile(
          "(?<scheme>(?:jdbc:)?[a-z][a-z0-9+.-]*):"
              // As in jdbc:h2:tcp://host
              + "(?:(?<transport>(?<=^jdbc:[a-z0-9]{1,20}:)[a-z]+:|)//"
              // Some JDBC URLs have their options, which may hold an @, after a semicolon or a
              // colon.
              + "(?:(?<!db2://)(?!(?<=^jdbc:[a-z0-9:]{1,40}//)(?<!postgresql://|mysql://|mariadb://)[^?@]*;\\w+=)(?<user>[^:/?]*)(?::(?<password>[^?]*))?@)?"
              + "(?<hosts>[^/?]*))?"
              + "(?<path>[^?]*)(?:\\?(?<query>.*))?",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern ENDPOINT =
      Pattern.compile("(?:\\[(?<ipv6>[\\w:.%]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?");
  private static final Pattern WORD = Pattern.compile("[\\w.-]{1,64}");
  private static final Pattern DRIVER_SCHEME =
      Pattern.compile("jdbc:.*|mongodb(\\+srv)?", Pattern.CASE_INSENSITIVE);
  private static final int MAX_LENGTH = 65_536;
  private static final String ENCODE_HINT = "; percent-encode any special characters in a password";

  private final Matcher parts;
  private final Set<String> optionNames;
  private final @Nullable String user;
  private final @Nullable String password;
  private final @Nullable CredentialSource source;
  private final @Nullable TlsFiles tls;

  private StoreUrl(
      Matcher parts,
      Set<String> optionNames,
      @Nullable String user,
      @Nullable String password,
      @Nullable CredentialSource source,
      @Nullable TlsFiles tls) {
    this.parts = parts;
    this.optionNames = optionNames;
    this.user = user;
    this.password = password;
    this.source = source;
    this.tls = tls;
  }

  /**
   * Parses a URL.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public static StoreUrl parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "A store URL has at most " + MAX_LENGTH + " characters, not " + text.length());
    }
    Matcher parts = SHAPE.matcher(text.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "A store URL starts with a scheme, as in redis://localhost:6379 or memory:test");
    }
    boolean isDrivers = DRIVER_SCHEME.matcher(parts.group("scheme")).matches();
    Set<String> optionNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String pair : pairs(parts)) {
      String name = optionName(pair);
      if (isDrivers && !isCommon(name)) {
        continue;
      }
      if (!WORD.matcher(name).matches() || !pair.contains("=")) {
        throw new IllegalArgumentException(
            "Write each option of a store URL as name=value" + ENCODE_HINT);
      }
      optionValue(pair); // Refuses a bad escape now.
      if (!optionNames.add(name)) {
        throw new IllegalArgumentException("The option " + name + " is given twice");
      }
    }
    return new StoreUrl(
        parts,
        optionNames,
        credential(parts.group("user")),
        credential(parts.group("password")),
        null,
        null);
  }

  /** Returns a copy with other credentials. A null keeps the present value. */
  public StoreUrl withCredentials(@Nullable String newUser, @Nullable String newPassword) {
    return new StoreUrl(
        parts,
        optionNames,
        newUser == null ? user : newUser,
        newPassword == null ? password : newPassword,
        source,
        tls);
  }

  /** Returns a copy with these in place of the files that {@link TlsFiles#of} would read. */
  public StoreUrl withTls(TrustManagerFactory trust, KeyManagerFactory identity) {
    TlsFiles given = new TlsFiles(Optional.of(trust), Optional.of(identity));
    return new StoreUrl(parts, optionNames, user, password, source, given);
  }

  Optional<TlsFiles> givenTls() {
    return Optional.ofNullable(tls);
  }

  /**
   * Returns a copy whose credentials come from a supplier: now, on this thread, and again for each
   * {@link #withFreshCredentials()}.
   */
  public StoreUrl withCredentialsFrom(Supplier<Credentials> supplier) {
    CredentialSource changing = new CredentialSource(supplier);
    return new StoreUrl(parts, optionNames, user, password, changing, tls).with(changing.latest());
  }

  /**
   * Gives a copy with the credentials as they are now, since the password file or the user's
   * supplier may have changed them. Call this before a new login, or after the store has refused
   * the old ones. It does not block, and never fails: if they cannot be read, it gives the last
   * that could. The stage may complete on any thread.
   */
  public CompletionStage<StoreUrl> withFreshCredentials() {
    return source == null
        ? CompletableFuture.completedFuture(this)
        : source.refresh().thenApply(this::with);
  }

  /** Returns the scheme in lower case: {@code redis}, {@code jdbc:postgresql}. */
  public String scheme() {
    return parts.group("scheme").toLowerCase(Locale.ROOT);
  }

  /** Returns the user named before the hosts, or given to the builder. */
  public Optional<String> user() {
    return Optional.ofNullable(user);
  }

  /** Returns the password from before the hosts, a file, the environment or the builder. */
  public Optional<String> password() {
    return Optional.ofNullable(password);
  }

  /**
   * Returns the hosts in the order given, unresolved.
   *
   * @throws IllegalArgumentException if there is none, or one is malformed
   */
  public List<InetSocketAddress> endpoints(int defaultPort) {
    return endpointsAsTyped(defaultPort)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Write the servers of a store URL as "
                        + scheme()
                        + "://host:port or host:port,host:port, with ports from 1 to 65535"
                        + ENCODE_HINT));
  }

  /** Returns what follows the hosts, or the scheme if there are none, without outer slashes. */
  public String path() {
    return decode(parts.group("path").strip().replaceAll("^/+|(?<!/)/+$", ""));
  }

  /** Returns the names of the options given, as typed. A driver's are not among them. */
  public Set<String> optionNames() {
    return Collections.unmodifiableSet(optionNames);
  }

  /** Returns an option's value. */
  public Optional<String> option(String name) {
    return pairs(parts).stream()
        .filter(pair -> optionName(pair).equalsIgnoreCase(name) && pair.contains("="))
        .findFirst()
        .map(StoreUrl::optionValue);
  }

  /**
   * Returns the value of an option that is on or off: true, yes, on or 1, or their opposites.
   *
   * @throws IllegalArgumentException naming the option, if it has another value
   */
  public Optional<Boolean> flag(String name) {
    return option(
        name,
        value ->
            switch (value.toLowerCase(Locale.ROOT)) {
              case "true", "yes", "on", "1" -> true;
              case "false", "no", "off", "0" -> false;
              default -> throw new IllegalArgumentException("write true or false");
            });
  }

  /**
   * Returns an option's value as converted by {@code parser}.
   *
   * @throws IllegalArgumentException naming the option, if the parser throws one
   */
  public <T> Optional<T> option(String name, Function<String, T> parser) {
    try {
      return option(name).map(parser);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Bad option " + name + ": " + e.getMessage(), e);
    }
  }

  /**
   * Returns the URL for a JDBC or MongoDB driver: as typed, less the common options and any
   * credentials before the hosts. It may have a password among the driver's options, so never show
   * it.
   */
  public String driverUrl() {
    return driverUrl(Set.of());
  }

  /** Like {@link #driverUrl()}, and also less the options that the provider reads itself. */
  public String driverUrl(Set<String> ownOptions) {
    String hosts = parts.group("hosts");
    String query =
        pairs(parts).stream()
            .filter(pair -> !isCommon(optionName(pair)))
            .filter(pair -> ownOptions.stream().noneMatch(optionName(pair)::equalsIgnoreCase))
            .collect(Collectors.joining("&"));
    return scheme()
        + ":"
        + (hosts == null ? "" : parts.group("transport") + "//" + hosts)
        + parts.group("path")
        + (query.isEmpty() ? "" : "?" + query);
  }

  /** Returns the scheme, hosts and path, leaving out any part that might hide a password. */
  @Override
  public String toString() {
    String hosts = parts.group("hosts");
    String path = parts.group("path").matches("[\\w/.-]*") ? parts.group("path") : "...";
    if (hosts == null) {
      return scheme() + ":" + path;
    }
    return scheme()
        + ":"
        + parts.group("transport")
        + "//"
        + (endpointsAsTyped(1).isPresent() ? hosts.replace(" ", "") + path : "...");
  }

  private StoreUrl with(Credentials credentials) {
    return withCredentials(credentials.user(), credentials.password());
  }

  private Optional<List<InetSocketAddress>> endpointsAsTyped(int defaultPort) {
    List<InetSocketAddress> endpoints = new ArrayList<>();
    for (String typed : Objects.requireNonNullElse(parts.group("hosts"), "").split(",", -1)) {
      Matcher endpoint = ENDPOINT.matcher(typed.strip());
      if (!endpoint.matches()) {
        return Optional.empty();
      }
      int port =
          endpoint.group("port") == null ? defaultPort : Integer.parseInt(endpoint.group("port"));
      if (port < 1 || port > 65_535) {
        return Optional.empty();
      }
      String host = Objects.requireNonNullElse(endpoint.group("host"), endpoint.group("ipv6"));
      endpoints.add(InetSocketAddress.createUnresolved(host, port));
    }
    return Optional.of(List.copyOf(endpoints));
  }

  private static List<String> pairs(Matcher parts) {
    String query = Objects.requireNonNullElse(parts.group("query"), "");
    return Arrays.stream(query.split("&")).filter(pair -> !pair.isBlank()).toList();
  }

  private static String optionName(String pair) {
    return pair.split("=", 2)[0].strip();
  }

  private static String optionValue(String pair) {
    return decode(pair.substring(pair.indexOf('=') + 1).strip());
  }

  private static boolean isCommon(String optionName) {
    return COMMON_OPTIONS.stream().anyMatch(optionName::equalsIgnoreCase);
  }

  private static @Nullable String credential(@Nullable String typed) {
    return typed == null || typed.isEmpty() ? null : decode(typed);
  }

  private static String decode(String typed) {
    try {
      return URLDecoder.decode(typed.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesTheInput) {
      throw new IllegalArgumentException(
          "A store URL has a % that starts no escape; write it as %25");
    }
  }
}
