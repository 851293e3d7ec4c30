package dev.latchkey.tck.compare;

import java.util.Optional;

/**
 * What kind of server a store is.
 *
 * @param scheme that of its URL
 * @param version its product and version, as it gave them
 * @param whyNoVersion empty if there is a version
 */
record Server(String scheme, Optional<String> version, String whyNoVersion) {
  static Server of(String scheme, Optional<String> version) {
    return new Server(scheme, version, version.isPresent() ? "" : whySilent(scheme));
  }

  private static String whySilent(String scheme) {
    return switch (scheme) {
      case "dynamodb", "azure-blob" -> "a managed service has none";
      case "memory" -> "it has no server";
      case "redis", "rediss", "redis-sentinel", "redis-cluster", "redlock" ->
          "the server does not show it to this user in INFO";
      case "zookeeper" -> "no server answered the command srvr";
      default -> "its provider does not tell it";
    };
  }
}
