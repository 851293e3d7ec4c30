package dev.latchkey.internal.config;

import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreUrl;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the provider of a URL among those installed. */
final class Providers {
  /** One of Latchkey's own providers. */
  private record Known(String artifact, String className, List<String> schemes) {}

  private static final List<Known> KNOWN =
      List.of(
          new Known("lock-api", "internal.memory.MemoryProvider", List.of("memory")),
          new Known(
              "lock-redis",
              "redis.RedisLockProvider",
              List.of("redis", "rediss", "redis-sentinel", "redis-cluster", "redlock")),
          new Known("lock-zookeeper", "zookeeper.ZooKeeperLockProvider", List.of("zookeeper")),
          new Known("lock-etcd", "etcd.EtcdLockProvider", List.of("etcd")),
          new Known("lock-consul", "consul.ConsulLockProvider", List.of("consul")),
          new Known("lock-jdbc", "jdbc.JdbcLockProvider", List.of("jdbc")),
          new Known("lock-mongodb", "mongodb.MongoLockProvider", List.of("mongodb", "mongodb+srv")),
          new Known("lock-dynamodb", "dynamodb.DynamoDbLockProvider", List.of("dynamodb")),
          new Known("lock-azure-blob", "azure.AzureBlobLockProvider", List.of("azure-blob")));

  private Providers() {}

  /** Returns the provider of a URL, having checked that it knows all the URL's options. */
  static LockProvider find(StoreUrl url) {
    Map<String, LockProvider> installed = installed();
    String family = url.scheme().split(":", 2)[0];
    LockProvider provider = installed.getOrDefault(url.scheme(), installed.get(family));
    if (provider == null) {
      provider = withoutServiceFile(family);
    }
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
        .filter(Providers::sharesOurClasses)
        .flatMap(loader -> ServiceLoader.load(LockProvider.class, loader).stream())
        .map(ServiceLoader.Provider::get)
        .forEach(
            provider ->
                provider.schemes().forEach(scheme -> byScheme.putIfAbsent(scheme, provider)));
    return byScheme;
  }

  /** The providers of a loader that has another copy of Latchkey would not fit this one. */
  private static boolean sharesOurClasses(@Nullable ClassLoader loader) {
    try {
      return Class.forName(LockProvider.class.getName(), false, loader).equals(LockProvider.class);
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  /** By default, the tools that pack an application into one jar keep one service file of many. */
  private static @Nullable LockProvider withoutServiceFile(String scheme) {
    Optional<Known> known = known(scheme);
    try {
      return known.isEmpty()
          ? null
          : Class.forName("dev.latchkey." + known.get().className())
              .asSubclass(LockProvider.class)
              .getConstructor()
              .newInstance();
    } catch (ReflectiveOperationException absent) {
      return null;
    }
  }

  private static Optional<Known> known(String scheme) {
    return KNOWN.stream().filter(each -> each.schemes().contains(scheme)).findFirst();
  }

  private static String advice(String scheme, Set<String> installed) {
    Optional<Known> known = known(scheme);
    if (known.isPresent()) {
      return "Add the dependency dev.latchkey:" + known.get().artifact();
    }
    String others =
        KNOWN.stream()
            .filter(each -> Collections.disjoint(installed, each.schemes()))
            .map(
                each ->
                    String.join(", ", each.schemes())
                        + " (add dev.latchkey:"
                        + each.artifact()
                        + ")")
            .collect(Collectors.joining(", "));
    return "Check the spelling. If the provider is packed into one jar with others, merge their files META-INF/services/"
        + LockProvider.class.getName()
        + (others.isEmpty() ? "" : ". Available: " + others);
  }
}
