package dev.latchkey.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Redis or Valkey. As by default in Redis, a kill loses the writes since the last snapshot; see
 * {@link #withAppendOnly()}. With TLS, it demands a client certificate.
 */
public final class RedisServer extends SingleServer<RedisServer> {
  static final String DEFAULT_USER = "default";

  private static final Program PROGRAM =
      new Program(
          List.of("redis-server", "valkey-server"),
          "apt-get install redis-server",
          "redis:7.4",
          false);
  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(30);

  private Supplier<List<String>> roleSettings = List::of;
  private boolean sentinel;

  /** Reserves a port for a server that is not yet started. */
  public RedisServer() {
    super(PROGRAM.launcher(), DEFAULT_USER);
  }

  /** Syncs every write to disk before its reply, so that a kill loses nothing. */
  public RedisServer withAppendOnly() {
    return sentinel ? this : withArguments("--appendonly", "yes", "--appendfsync", "always");
  }

  /**
   * Sends one command on a connection of its own.
   *
   * @return a {@code String}, a {@code Long}, a {@code List} of replies, or null
   * @throws IllegalStateException with the server's words, if it replies with an error
   */
  public @Nullable Object command(String... words) {
    return converse(List.of(List.of(words)));
  }

  @Override
  public String urlAt(int port) {
    return (usesTls() ? "rediss://" : "redis://") + userInfo() + Port.HOST + ":" + port;
  }

  /** Sends commands in turn on one connection, and returns the last reply. */
  @Nullable Object converse(List<List<String>> commands) {
    try (Socket socket = connect(REPLY_TIMEOUT)) {
      Object reply = hasPassword() ? Resp.exchange(socket, "AUTH", user(), password()) : null;
      for (List<String> words : commands) {
        reply = Resp.exchange(socket, words.toArray(String[]::new));
      }
      return reply;
    } catch (IOException e) {
      throw new UncheckedIOException(this + " did not reply", e);
    }
  }

  /** Returns the reply to a command that answers in text. */
  String text(String... words) {
    return String.valueOf(command(words));
  }

  /** Writes the present settings to the configuration file. */
  void saveSettings() {
    command(sentinel ? "SENTINEL" : "CONFIG", sentinel ? "FLUSHCONFIG" : "REWRITE");
  }

  boolean isMaster() {
    return text("ROLE").startsWith("[master,");
  }

  boolean isSyncedReplicaOf(RedisServer master) {
    String replication = text("INFO", "replication");
    return replication.contains("master_port:" + master.port() + "\r")
        && replication.contains("master_link_status:up");
  }

  /** Adds a deployment's lines to the configuration file, when that is first written. */
  void setRole(Supplier<List<String>> settings) {
    roleSettings = settings;
  }

  void setSentinelRole(Supplier<List<String>> settings) {
    sentinel = true;
    setRole(settings);
  }

  @Override
  List<String> prepare() throws IOException {
    // Sentinel keeps its state, and each node's role, in this file: it is part of the data.
    Path configuration = Files.createDirectories(data()).resolve("redis.conf");
    if (!Files.exists(configuration)) {
      Files.write(configuration, settings());
    }
    return sentinel
        ? List.of(configuration.toString(), "--sentinel")
        : List.of(configuration.toString());
  }

  @Override
  boolean isReady() {
    try {
      return "PONG".equals(command("PING"));
    } catch (Resp.ErrorReply e) {
      // Any other refusal comes from a server that is up, with rules that the test gave it.
      return !String.valueOf(e.getMessage()).startsWith("LOADING");
    }
  }

  private List<String> settings() {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "bind " + Port.HOST,
                "dir " + Text.quoted(data().toString()),
                "repl-diskless-sync-delay 0"));
    if (usesTls()) {
      lines.addAll(
          List.of(
              "port 0",
              "tls-port " + port(),
              "tls-replication yes",
              "tls-cluster yes",
              "tls-ca-cert-file " + Text.quoted(file(TestCertificates.CA).toString()),
              "tls-cert-file " + Text.quoted(file(TestCertificates.SERVER_CERTIFICATE).toString()),
              "tls-key-file " + Text.quoted(file(TestCertificates.SERVER_KEY).toString())));
    } else {
      lines.add("port " + port());
    }
    if (hasPassword()) {
      if (!user().equals(DEFAULT_USER)) {
        lines.add("user default off");
      }
      lines.add(
          "user " + Text.quoted(user()) + " on " + Text.quoted(">" + password()) + " ~* &* +@all");
      lines.add("masteruser " + Text.quoted(user()));
      lines.add("masterauth " + Text.quoted(password()));
    }
    lines.addAll(roleSettings.get());
    return lines;
  }
}
