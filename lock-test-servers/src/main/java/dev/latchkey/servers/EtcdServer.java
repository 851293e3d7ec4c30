package dev.latchkey.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;

/**
 * etcd, with its default election timeout of one second. A user given by {@link #withUser} has the
 * root role. With TLS, it demands a client certificate.
 */
public final class EtcdServer extends SingleServer<EtcdServer> {
  private static final Program PROGRAM =
      new Program(
          List.of("etcd"), "apt-get install etcd-server", "quay.io/coreos/etcd:v3.5.23", false);
  private static final String ROOT = "root";
  private static final int REPLY_TIMEOUT_MILLIS = 30_000;

  private int id = 1;
  private int members = 1;

  /** Reserves a port for a server that is not yet started. */
  public EtcdServer() {
    super(PROGRAM.launcher(), ROOT);
  }

  @Override
  public String urlAt(int port) {
    return "etcd://" + userInfo() + Port.HOST + ":" + port;
  }

  /** Returns {@code http://127.0.0.1:PORT}, or the same with https, for etcd's own clients. */
  public String endpoint() {
    return (usesTls() ? "https://" : "http://") + address();
  }

  /**
   * Returns the name of the Unix socket at which a member is dialled. It is relative to the
   * dialler's folder, so one advertised URL can lead each member through a relay of its own.
   */
  static String peerSocket(int id) {
    return "peer:" + id;
  }

  void joinCluster(int id, int members) {
    this.id = id;
    this.members = members;
  }

  boolean isLeader() {
    return Io.get(() -> http("/metrics", "")).contains("\netcd_server_is_leader 1");
  }

  /**
   * Has this member, which leads, hand the lead to another, as {@code etcdctl move-leader} does.
   */
  void moveLeaderTo(EtcdServer next) throws IOException {
    String target = field(next.http("/v3/maintenance/status", "{}", next.logIn()), "member_id");
    http("/v3/maintenance/transfer-leadership", "{\"targetID\":\"%s\"}".formatted(target), logIn());
  }

  /** Returns a token, or an empty string if no password is demanded. */
  String logIn() throws IOException {
    return hasPassword() ? field(http("/v3/auth/authenticate", account(ROOT)), "token") : "";
  }

  @Override
  List<String> prepare() {
    String cluster =
        IntStream.rangeClosed(1, members)
            .mapToObj(each -> "node" + each + "=unix://" + peerSocket(each))
            .collect(Collectors.joining(","));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--name=node" + id,
                "--data-dir=" + data(),
                "--logger=zap",
                "--listen-client-urls=" + endpoint(),
                "--advertise-client-urls=" + endpoint(),
                "--listen-peer-urls=unix://" + peerSocket(id),
                "--initial-advertise-peer-urls=unix://" + peerSocket(id),
                "--initial-cluster=" + cluster,
                // The default cost spends a tenth of a second of CPU on each login.
                "--bcrypt-cost=4"));
    if (usesTls()) {
      arguments.addAll(
          List.of(
              "--client-cert-auth",
              "--trusted-ca-file=" + file(TestCertificates.CA),
              "--cert-file=" + file(TestCertificates.SERVER_CERTIFICATE),
              "--key-file=" + file(TestCertificates.SERVER_KEY)));
    }
    return arguments;
  }

  @Override
  boolean isReady() throws IOException {
    // Clients are served only once the member has joined a cluster that has a leader.
    return log().contains("serving client") && !http("/version", "").isEmpty();
  }

  @Override
  void afterStart() throws IOException {
    Path done = data().resolve("auth-enabled");
    if (!hasPassword() || id != 1 || Files.exists(done)) {
      return;
    }
    // etcd enables authentication only when there is a user named root.
    for (String name : Stream.of(ROOT, user()).distinct().toList()) {
      http("/v3/auth/user/add", account(name));
      http("/v3/auth/user/grant", "{\"user\":%s,\"role\":\"root\"}".formatted(Text.quoted(name)));
    }
    http("/v3/auth/enable", "{}");
    Files.createFile(done);
  }

  /** Sends a GET, or a POST if there is a body, and returns the reply. */
  String http(String path, String body) throws IOException {
    return http(path, body, "");
  }

  private String account(String name) {
    return "{\"name\":%s,\"password\":%s}".formatted(Text.quoted(name), Text.quoted(password()));
  }

  private static String field(String json, String name) throws IOException {
    Matcher value = Pattern.compile("\"" + name + "\":\\s*\"([^\"]+)\"").matcher(json);
    if (!value.find()) {
      throw new IOException("etcd's reply has no " + name);
    }
    return value.group(1);
  }

  private String http(String path, String body, String token) throws IOException {
    var request =
        (HttpURLConnection) URI.create(endpoint() + path).toURL().openConnection(Proxy.NO_PROXY);
    if (request instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(TestCertificates.get().clientContext().getSocketFactory());
    }
    request.setConnectTimeout(REPLY_TIMEOUT_MILLIS);
    request.setReadTimeout(REPLY_TIMEOUT_MILLIS);
    request.setRequestProperty("Connection", "close");
    if (!token.isEmpty()) {
      request.setRequestProperty("Authorization", token);
    }
    try {
      if (!body.isEmpty()) {
        request.setDoOutput(true);
        request.getOutputStream().write(body.getBytes(UTF_8));
      }
      return new String(request.getInputStream().readAllBytes(), UTF_8);
    } finally {
      request.disconnect();
    }
  }
}
