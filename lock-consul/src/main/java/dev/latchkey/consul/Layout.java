package dev.latchkey.consul;

import dev.latchkey.spi.PathNames;
import dev.latchkey.spi.Printable;
import java.util.stream.Stream;

/**
 * Where things are stored, in version 1 of the layout. No lock's segment starts with {@code %m},
 * since escapes are in upper case.
 *
 * <pre>
 * NAMESPACE/NAME/SLOT            a request
 * NAMESPACE/NAME/.lock           the gate, which is the key that "consul lock" takes
 * NAMESPACE/%meta/token-offset
 * NAMESPACE/%meta/claims/NAME/claim
 * </pre>
 */
final class Layout {
  private final String root;

  Layout(String path, String namespace) {
    root = (path.isEmpty() ? "" : path + "/") + (namespace.isEmpty() ? "" : namespace + "/");
    if (Stream.of("//", "/./", "/../").anyMatch(("/" + root)::contains)) {
      throw new IllegalArgumentException(
          "Consul cannot keep keys below "
              + Printable.quote(root)
              + ": a segment is empty, . or ..");
    }
  }

  static String gate(String queue) {
    return queue + "/.lock";
  }

  /** Returns the path of a key in Consul's HTTP API. */
  static String path(String key) {
    return "/v1/kv/" + PathNames.encodePrefix(key).replace("%2F", "/");
  }

  String root() {
    return root;
  }

  String queue(String name) {
    return root + PathNames.encode(name);
  }

  String tokenOffset() {
    return root + "%meta/token-offset";
  }

  /** Returns a key that exists only inside a transaction. */
  String heartbeat() {
    return root + "%meta/heartbeat";
  }

  String claims() {
    return root + "%meta/claims/";
  }

  /** Keys are read by prefix, so without its end this one would bring every longer name's too. */
  String claim(String name) {
    return claims() + PathNames.encode(name) + "/claim";
  }
}
