package dev.latchkey.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.HttpsURLConnection;

/**
 * A Consul server, which allows sessions with a TTL of one second. A password turns ACLs on and is
 * the management token. With TLS, it demands a client certificate.
 */
public final class ConsulServer extends SingleServer<ConsulServer> {
  private static final Program PROGRAM =
      new Program(List.of("consul"), "scripts/install-servers", "hashicorp/consul:1.15.4", false);
  private static final String RELOADED = "reloaded.hcl";
  private static final int REPLY_TIMEOUT_MILLIS = 30_000;

  private final Port peerPort = reservePort();
  private final Port gossipPort = reservePort();
  private String peerHost = Port.HOST;
  private List<ConsulServer> members = List.of(this);

  /** Reserves ports for a server that is not yet started. */
  public ConsulServer() {
    super(PROGRAM.launcher(), "token");
  }

  @Override
  public String urlAt(int port) {
    return "consul://" + userInfo() + Port.HOST + ":" + port;
  }

  @Override
  public String version() {
    return banner().lines().findFirst().orElseThrow().replace("Consul v", "");
  }

  /** Returns {@code http://127.0.0.1:PORT}, or the same with https, for Consul's own clients. */
  public String endpoint() {
    return (usesTls() ? "https://" : "http://") + address();
  }

  /**
   * Calls the HTTP API with the management token, and returns the reply. That is empty for the
   * status 404, and any other but 200 is an {@link UncheckedIOException}.
   */
  public String http(String method, String path, String body) {
    return Io.get(() -> exchange(method, path, body));
  }

  /**
   * Runs a subcommand of {@code consul}, such as {@code lock}, against a server without TLS. Waits
   * for its end, and returns what it printed.
   */
  public String command(String subcommand, String... arguments) {
    List<String> command = new ArrayList<>(List.of(locate("consul"), subcommand));
    command.addAll(List.of("-http-addr=" + endpoint(), "-token=" + password()));
    command.addAll(List.of(arguments));
    return runTool(command.toArray(String[]::new));
  }

  /** Replaces the settings given here before, in HCL, and has the running server load them. */
  public void reload(String settings) {
    Io.run(() -> Files.writeString(file(RELOADED), settings));
    http("PUT", "/v1/agent/reload", "");
  }

  /** Has this member talk to its peers from an address of its own, and listen only there. */
  void joinCluster(String ownHost, List<ConsulServer> all) {
    peerHost = ownHost;
    members = all;
  }

  /** Returns where this member tells its peers to dial it. */
  InetSocketAddress advertisedAddress() {
    return peerPort.socketAddress();
  }

  InetSocketAddress peerAddress() {
    return new InetSocketAddress(peerHost, peerPort.number());
  }

  boolean isLeader() {
    return http("GET", "/v1/status/leader?stale", "").contains('"' + peerPort.address() + '"');
  }

  @Override
  List<String> prepare() throws IOException {
    // A reservation is a UDP socket, which gossip needs for itself.
    gossipPort.close();
    String peers =
        members.stream()
            .filter(member -> !member.equals(this))
            .map(member -> Text.quoted(member.gossipPort.address()))
            .collect(Collectors.joining(","));
    String settings =
        """
        server = true
        bootstrap_expect = %d
        node_name = "server-%d"
        data_dir = %s
        client_addr = "127.0.0.1"
        advertise_addr = "127.0.0.1"
        serf_lan = "127.0.0.1"
        bind_addr = "%s"
        ports { http = %d, https = %d, server = %d, serf_lan = %d, serf_wan = -1, dns = -1 }
        retry_join = [%s]
        retry_interval = "200ms"
        disable_update_check = true
        disable_coordinates = true
        session_ttl_min = "1s"
        performance { raft_multiplier = 1 }
        autopilot { cleanup_dead_servers = false }
        limits { http_max_conns_per_client = 10000 }
        """
            .formatted(
                members.size(),
                port(),
                Text.quoted(data().toString()),
                peerHost,
                usesTls() ? -1 : port(),
                usesTls() ? port() : -1,
                peerPort.number(),
                gossipPort.number(),
                peers);
    Files.writeString(file("consul.hcl"), settings + aclSettings() + tlsSettings());
    Files.writeString(file(RELOADED), "");
    return List.of("agent", "-config-file=" + file("consul.hcl"), "-config-file=" + file(RELOADED));
  }

  /** A consistent read is answered only by a leader that has set up its ACLs and its timers. */
  @Override
  boolean isReady() throws IOException {
    return exchange("GET", "/v1/catalog/nodes?consistent", "").contains("server-" + port());
  }

  private String aclSettings() {
    return !hasPassword()
        ? ""
        : """
          acl {
            enabled = true
            default_policy = "deny"
            tokens { master = %1$s, agent = %1$s }
          }
          """
            .formatted(Text.quoted(password()));
  }

  private String tlsSettings() {
    return !usesTls()
        ? ""
        : "verify_incoming_https = true\nca_file = %s\ncert_file = %s\nkey_file = %s\n"
            .formatted(
                Text.quoted(file(TestCertificates.CA).toString()),
                Text.quoted(file(TestCertificates.SERVER_CERTIFICATE).toString()),
                Text.quoted(file(TestCertificates.SERVER_KEY).toString()));
  }

  private String exchange(String method, String path, String body) throws IOException {
    var request =
        (HttpURLConnection) URI.create(endpoint() + path).toURL().openConnection(Proxy.NO_PROXY);
    if (request instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(TestCertificates.get().clientContext().getSocketFactory());
    }
    request.setConnectTimeout(REPLY_TIMEOUT_MILLIS);
    request.setReadTimeout(REPLY_TIMEOUT_MILLIS);
    request.setRequestMethod(method);
    request.setRequestProperty("Connection", "close");
    request.setRequestProperty("X-Consul-Token", password());
    try {
      if (method.equals("PUT")) {
        request.setRequestProperty("Content-Type", "application/json");
        request.setDoOutput(true);
        request.getOutputStream().write(body.getBytes(UTF_8));
      }
      return request.getResponseCode() == HttpURLConnection.HTTP_NOT_FOUND
          ? ""
          : new String(request.getInputStream().readAllBytes(), UTF_8);
    } finally {
      request.disconnect();
    }
  }
}
