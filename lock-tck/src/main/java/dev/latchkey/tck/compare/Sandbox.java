package dev.latchkey.tck.compare;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.internal.config.Source;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spi.StoreUrl;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A throw-away namespace in a store that belongs to someone else. */
final class Sandbox {
  private static final Duration PURGE_PATIENCE = Duration.ofMinutes(2);

  /** A slow reply should show in the figures, and not end the measurement. */
  private static final Duration STORE_TIMEOUT = Duration.ofSeconds(10);

  private static final Pattern SECRET_OPTION =
      Pattern.compile("[?&][^=&]*password\\d?\\s*=([^&]+)", Pattern.CASE_INSENSITIVE);

  private final String url;
  private final StoreUrl parsed;
  private final Duration lease;
  private final String namespace =
      "compare-" + HexFormat.of().toHexDigits(new SecureRandom().nextLong());

  Sandbox(String url, Duration lease) {
    this.url = url.strip();
    this.lease = lease;
    parsed = StoreUrl.parse(url);
  }

  String url() {
    return url;
  }

  Duration lease() {
    return lease;
  }

  String namespace() {
    return namespace;
  }

  LockClient connect() {
    return Locks.builder()
        .url(url)
        .namespace(namespace)
        .lease(lease)
        .storeTimeout(STORE_TIMEOUT)
        .build();
  }

  /** Deletes a namespace of this sandbox. Returns false if the provider cannot. */
  boolean purge(String target) {
    return ask(target, LockStore::purge, PURGE_PATIENCE);
  }

  /** Asks for the server's version. A report can do without, so a failure is only noted. */
  Server server() {
    try {
      return Server.of(parsed.scheme(), ask(namespace, LockStore::serverVersion, STORE_TIMEOUT));
    } catch (RuntimeException e) {
      return new Server(parsed.scheme(), Optional.empty(), redact(Failures.describe(e)));
    }
  }

  private <T> T ask(String target, Function<LockStore, CompletionStage<T>> call, Duration limit) {
    // No public API reaches the store, whose purge() would let tokens start again. The kit runs on
    // the class path, so it can open the store as the engine does and keep hold of it.
    StoreSettings opener = Source.of(url).opener();
    var store = new AtomicReference<LockStore>();
    LockClient client =
        Locks.builder()
            .namespace(target)
            .storeTimeout(STORE_TIMEOUT)
            .store(
                context -> {
                  LockStore opened = opener.open(context);
                  store.set(opened);
                  return opened;
                })
            .build();
    try (client) {
      CompletableFuture<T> answer = call.apply(requireNonNull(store.get())).toCompletableFuture();
      return answer.orTimeout(limit.toSeconds(), SECONDS).join();
    }
  }

  /** Hides the URL's passwords in a message, which may be a driver's and may quote the URL. */
  String redact(String message) {
    String safe = message.replace(url, parsed.toString());
    Stream<String> inOptions = SECRET_OPTION.matcher(url).results().map(found -> found.group(1));
    for (String secret : Stream.concat(parsed.password().stream(), inOptions).toList()) {
      safe = safe.replace(secret, "***");
    }
    return safe;
  }
}
