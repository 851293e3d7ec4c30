package dev.latchkey.internal.config;

import static java.util.Map.entry;

import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreUrl;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the provider of a URL among those installed. */
final class Providers {
  private static final Map<String, String> ARTIFACTS =
      Map.ofEntries(
          entry("redis", "lock-redis"),
          entry("rediss", "lock-redis"),
          entry("redis-sentinel", "lock-redis"),
          entry("redis-cluster", "lock-redis"),
          entry("redlock", "lock-redis"),
          entry("zookeeper", "lock-zookeeper"),
          entry("etcd", "lock-etcd"),
          entry("consul", "lock-consul"),
          entry("dynamodb", "lock-dynamodb"),
          entry("azure-blob", "lock-azure-blob"),
          entry("mongodb", "lock-mongodb"),
          entry("mongodb+srv", "lock-mongodb"),
          entry("jdbc", "lock-jdbc"));

  private Providers() {}

  /** Returns the provider of a URL, having checked that it knows all the URL's options. */
  static LockProvider find(StoreUrl url) {
    Map<String, LockProvider> installed = installed();
    String family = url.scheme().split(":", 2)[0];
    LockProvider provider = installed.getOrDefault(url.scheme(), installed.get(family));
    if (provider == null) {
      throw new IllegalArgumentException(
          "No lock provider is installed for the scheme "
              + Printable.quote(url.scheme())
              + ". Installed: "
              + String.join(", ", installed.keySet())
              + ". "
              + advice(family, installed.keySet()));
    }
    Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    known.addAll(StoreUrl.COMMON_OPTIONS);
    known.addAll(provider.options(url.scheme()));
    for (String option : url.optionNames()) {
      if (!known.contains(option)) {
        throw new IllegalArgumentException(
            "Unknown option "
                + Printable.quote(option)
                + " for "
                + url.scheme()
                + ". Known: "
                + String.join(", ", known));
      }
    }
    return provider;
  }

  // The context class loader of a pool's thread may not see the application, and ours may not see
  // a web application's providers.
  private static Map<String, LockProvider> installed() {
    Map<String, LockProvider> byScheme = new TreeMap<>();
    Stream.of(Providers.class.getClassLoader(), Thread.currentThread().getContextClassLoader())
        .distinct()
        .flatMap(loader -> ServiceLoader.load(LockProvider.class, loader).stream())
        .map(ServiceLoader.Provider::get)
        .forEach(
            provider ->
                provider.schemes().forEach(scheme -> byScheme.putIfAbsent(scheme, provider)));
    return byScheme;
  }

  private static String advice(String scheme, Set<String> installed) {
    String artifact = ARTIFACTS.get(scheme);
    if (artifact != null) {
      return "Add the dependency dev.latchkey:"
          + artifact
          + ". If it is there, and the application is packed into one jar, merge the files"
          + " META-INF/services/"
          + LockProvider.class.getName();
    }
    String others =
        new TreeMap<>(ARTIFACTS)
            .entrySet().stream()
                .filter(entry -> !installed.contains(entry.getKey()))
                .map(entry -> entry.getKey() + " (add dev.latchkey:" + entry.getValue() + ")")
                .collect(Collectors.joining(", "));
    return others.isEmpty() ? "Check the spelling" : "Available: " + others;
  }
}
