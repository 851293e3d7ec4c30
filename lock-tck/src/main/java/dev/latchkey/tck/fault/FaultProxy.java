package dev.latchkey.tck.fault;

import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import dev.latchkey.tck.fault.RedisReplies.Role;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A TCP proxy on loopback for each server in a store URL. It serves any store whose clients connect
 * only to the addresses that they are given, and also Redis Sentinel and Cluster, where it adds a
 * proxy for each server that a reply names. Its own {@link Link} methods act on all {@link
 * #endpoints()}, also on those that are added during the fault.
 */
public final class FaultProxy implements Link, AutoCloseable {
  private static final Pattern SERVERS = Pattern.compile("[^/?]*//(?:[^?]*@)?([^/?]*)");

  /** With this option, what stands in the place of the host is a table or an account. */
  private static final Pattern ENDPOINT = Pattern.compile("(?i)[?&]endpoint=http://([^/?&]*)");

  private static final Map<String, Integer> DEFAULT_PORTS =
      Map.ofEntries(
          Map.entry("redis", 6379),
          Map.entry("rediss", 6379),
          Map.entry("redlock", 6379),
          Map.entry("redis-cluster", 6379),
          Map.entry("redis-sentinel", 26_379),
          Map.entry("zookeeper", 2181),
          Map.entry("etcd", 2379),
          Map.entry("consul", 8500),
          Map.entry("mongodb", 27_017),
          Map.entry("jdbc:postgresql", 5432),
          Map.entry("jdbc:mysql", 3306),
          Map.entry("jdbc:mariadb", 3306));

  private static final Map<String, Role> DISCOVERY =
      Map.of("redis-sentinel", Role.SENTINEL, "redis-cluster", Role.CLUSTER_NODE);

  private final List<EndpointProxy> endpoints = new CopyOnWriteArrayList<>();
  private final String url;
  private Consumer<EndpointProxy> fault = Link::heal;

  private FaultProxy(String storeUrl) {
    Role role = DISCOVERY.getOrDefault(StoreUrl.parse(storeUrl).scheme(), Role.NONE);
    servers(storeUrl).forEach(server -> add(server, role));
    MatchResult typed =
        Stream.of(ENDPOINT, SERVERS)
            .flatMap(where -> where.matcher(storeUrl).results())
            .findFirst()
            .orElseThrow();
    url =
        storeUrl.substring(0, typed.start(1))
            + endpoints.stream().map(EndpointProxy::address).collect(Collectors.joining(","))
            + storeUrl.substring(typed.end(1));
  }

  /**
   * Opens a proxy for the servers of a URL.
   *
   * @throws IllegalArgumentException if there is an {@link #obstacle}
   */
  public static FaultProxy inFrontOf(String storeUrl) {
    Optional<String> obstacle = obstacle(storeUrl);
    if (obstacle.isPresent()) {
      throw new IllegalArgumentException(
          "No proxy can serve " + StoreUrl.parse(storeUrl) + ": " + obstacle.get());
    }
    return new FaultProxy(storeUrl.strip());
  }

  /** Returns why no proxy can serve a URL, as far as the URL shows. */
  public static Optional<String> obstacle(String storeUrl) {
    StoreUrl parsed = StoreUrl.parse(storeUrl);
    String scheme = parsed.scheme();
    boolean discovers =
        scheme.endsWith("-sentinel")
            || scheme.endsWith("-cluster")
            || (scheme.startsWith("mongodb") && !isOneServer(parsed));
    boolean encrypted =
        parsed.option("tls").isPresent()
            || TlsFiles.OPTIONS.stream().anyMatch(name -> parsed.option(name).isPresent());
    if (discovers && (encrypted || !DISCOVERY.containsKey(scheme))) {
      return Optional.of("clients discover the servers' addresses in replies that it cannot read");
    }
    try {
      servers(storeUrl);
      return Optional.empty();
    } catch (IllegalArgumentException noServers) {
      return Optional.of("the URL has no host and port to put a proxy in front of");
    }
  }

  /** Returns the store's URL with the proxy's addresses. It keeps any password. */
  public String url() {
    return url;
  }

  /** Returns the link to each server, in the order of the URL and then of discovery. */
  public List<Link> endpoints() {
    return List.copyOf(endpoints);
  }

  @Override
  public void cut() {
    cause(Link::cut);
  }

  @Override
  public void silence() {
    cause(Link::silence);
  }

  /** Silences the connections that are open, as a firewall that forgets them. New ones work. */
  public void silenceOpenConnections() {
    endpoints.forEach(EndpointProxy::silenceOpenConnections);
  }

  @Override
  public void delay(Duration latency) {
    cause(endpoint -> endpoint.delay(latency));
  }

  @Override
  public void dropReplies() {
    cause(Link::dropReplies);
  }

  @Override
  public void holdReplies() {
    cause(Link::holdReplies);
  }

  @Override
  public void holdRequests() {
    cause(Link::holdRequests);
  }

  @Override
  public synchronized Runnable strandRequests() {
    fault = Link::heal;
    List<Runnable> deliveries = endpoints.stream().map(Link::strandRequests).toList();
    return () -> deliveries.forEach(Runnable::run);
  }

  @Override
  public void heal() {
    cause(Link::heal);
  }

  @Override
  public int connectionCount() {
    return endpoints.stream().mapToInt(Link::connectionCount).sum();
  }

  @Override
  public long requestBytes() {
    return endpoints.stream().mapToLong(Link::requestBytes).sum();
  }

  /** Resets every connection and frees the ports. */
  @Override
  public void close() {
    cause(EndpointProxy::close);
  }

  private synchronized void cause(Consumer<EndpointProxy> next) {
    fault = next;
    endpoints.forEach(next);
  }

  private synchronized int portFor(InetSocketAddress server, Role role) {
    return endpoints.stream()
        .filter(endpoint -> endpoint.leadsTo(server))
        .findFirst()
        .orElseGet(() -> add(server, role))
        .port();
  }

  private synchronized EndpointProxy add(InetSocketAddress server, Role role) {
    var endpoint =
        new EndpointProxy(
            server,
            replies ->
                role == Role.NONE ? replies : new RedisReplies(replies, role, this::portFor));
    fault.accept(endpoint);
    endpoints.add(endpoint);
    return endpoint;
  }

  private static boolean isOneServer(StoreUrl mongoDb) {
    return mongoDb.scheme().equals("mongodb")
        && mongoDb.option("replicaSet").isEmpty()
        && mongoDb.endpoints(1).size() == 1;
  }

  private static List<InetSocketAddress> servers(String storeUrl) {
    Matcher endpoint = ENDPOINT.matcher(storeUrl);
    if (endpoint.find()) {
      return StoreUrl.parse("http://" + endpoint.group(1)).endpoints(80);
    }
    StoreUrl parsed = StoreUrl.parse(storeUrl);
    return parsed.endpoints(DEFAULT_PORTS.getOrDefault(parsed.scheme(), 0));
  }
}
