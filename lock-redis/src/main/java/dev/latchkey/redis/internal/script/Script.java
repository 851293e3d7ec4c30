package dev.latchkey.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Lua script, joined from resources. */
public record Script(String text, String sha) {
  /**
   * Every operation on locks and claims. Each part uses what the parts before it define. Redis
   * creates a script's functions anew on each call, which costs more than an uncontended lock does,
   * so most are inside a function that only the other calls run.
   */
  static final Script LOCKS =
      of(
          join("settings", "tokens", "voting", "uncontended"),
          "local function defineOperations()",
          join(
              "operations",
              "floors",
              "membership",
              "state",
              "handoff",
              "acquire",
              "holding",
              "inspect",
              "sweep",
              "claims",
              "perform"),
          "end",
          read("dispatch"));

  public static final Script FENCE = of(read("fence"));

  private static String join(String... parts) {
    return Stream.of(parts).map(Script::read).collect(Collectors.joining("\n"));
  }

  private static Script of(String... pieces) {
    String text = String.join("\n", pieces);
    try {
      byte[] digest = MessageDigest.getInstance("SHA-1").digest(text.getBytes(UTF_8));
      return new Script(text, HexFormat.of().formatHex(digest));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Redis names scripts by SHA-1, which this JVM lacks", e);
    }
  }

  private static String read(String part) {
    try (InputStream lua = Script.class.getResourceAsStream(part + ".lua")) {
      return new String(Objects.requireNonNull(lua, part).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
