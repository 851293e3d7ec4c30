package dev.latchkey.spring.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.latchkey.redis.RedisLockProvider;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spi.StoreUrl;
import java.net.URLEncoder;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslManagerBundle;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.StringUtils;

/** Opens the Redis store with the servers, credentials and SSL bundle that Boot has for Redis. */
final class RedisDetails {
  private RedisDetails() {}

  static StoreSettings settings(Details details, Environment environment, BeanFactory beans) {
    if (details.part("masterReplica").isPresent()) {
      throw new IllegalArgumentException(
          "a fixed list of master and replicas does not say which is the master; set latchkey.url");
    }
    // In Boot's order, since details that come from properties always have a standalone part.
    Optional<Details> sentinel = details.part("sentinel");
    Optional<Details> cluster = details.part("cluster");
    Details servers = sentinel.or(() -> cluster).orElseGet(() -> standalone(details, beans));
    String scheme =
        sentinel.isPresent() ? "redis-sentinel" : cluster.isPresent() ? "redis-cluster" : "redis";
    // Boot 4 has one bundle, and Boot 3 one for each kind of deployment.
    Optional<SslManagerBundle> tls =
        details
            .find("sslBundle", SslBundle.class)
            .or(() -> servers.find("sslBundle", SslBundle.class))
            .map(SslBundle::getManagers);
    boolean encrypts =
        tls.isPresent()
            || environment.getProperty("spring.data.redis.url", "").startsWith("rediss:");
    String rest =
        switch (scheme) {
          case "redis-sentinel" -> sentinels(servers) + "&";
          case "redis-cluster" -> nodes(servers) + "?";
          default -> address(servers) + "/" + servers.get("database", Integer.class) + "?";
        };
    StoreUrl plain =
        StoreUrl.parse(scheme + "://" + rest + "tls=" + encrypts)
            .withCredentials(
                text(details, "username").orElse(null), text(details, "password").orElse(null));
    StoreUrl url =
        tls.map(it -> plain.withTls(it.getTrustManagerFactory(), it.getKeyManagerFactory()))
            .orElse(plain);
    return context -> new RedisLockProvider().open(url, context);
  }

  /**
   * An application that builds its own connection factory still has Boot's details, and they then
   * say {@code localhost}. Each instance might lock on a server of its own.
   */
  private static Details standalone(Details details, BeanFactory beans) {
    Details server = new Details(details.get("standalone", Object.class));
    Optional.ofNullable(beans.getBeanProvider(RedisConnectionFactory.class).getIfUnique())
        .map(Details::new)
        .filter(factory -> !leadsTo(server, factory))
        .ifPresent(
            factory -> {
              throw new IllegalArgumentException(
                  "spring.data.redis names "
                      + address(server)
                      + ", but the RedisConnectionFactory bean leads elsewhere; set latchkey.url");
            });
    return server;
  }

  private static boolean leadsTo(Details server, Details factory) {
    return factory.part("sentinelConfiguration").isEmpty()
        && factory.part("clusterConfiguration").isEmpty()
        && factory
            .part("standaloneConfiguration")
            .map(own -> address(own.get("hostName", String.class), own).equals(address(server)))
            .orElse(true);
  }

  private static String sentinels(Details sentinel) {
    return nodes(sentinel)
        + "/"
        + encoded(sentinel.get("master", String.class))
        + "?database="
        + sentinel.get("database", Integer.class)
        + text(sentinel, "username").map(user -> "&sentinelUser=" + encoded(user)).orElse("")
        + text(sentinel, "password").map(word -> "&sentinelPassword=" + encoded(word)).orElse("");
  }

  private static String nodes(Details servers) {
    return servers.parts("nodes").stream().map(RedisDetails::address).collect(joining(","));
  }

  private static String address(Details server) {
    return address(server.get("host", String.class), server);
  }

  private static String address(String host, Details server) {
    boolean isBareIpv6 = host.contains(":") && !host.startsWith("[");
    return (isBareIpv6 ? "[" + host + "]" : host) + ":" + server.get("port", Integer.class);
  }

  private static Optional<String> text(Details details, String property) {
    return details.find(property, String.class).filter(StringUtils::hasLength);
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
