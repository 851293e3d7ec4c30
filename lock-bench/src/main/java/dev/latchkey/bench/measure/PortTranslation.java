package dev.latchkey.bench.measure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Replaces the servers' ports by a proxy's in Redis's replies, so that a client that discovers
 * servers stays behind the proxy while the servers reach each other directly. All these ports have
 * five digits, so no reply changes its length.
 */
record PortTranslation(List<Integer> serverPorts, List<Integer> proxyPorts)
    implements UnaryOperator<ByteBuffer> {
  /** A port after a host, as a Cluster gives it, or as a string of its own, as a sentinel does. */
  private static final Pattern PORT =
      Pattern.compile("(?<=127\\.0\\.0\\.1:|\\$5\r\n)\\d{5}(?!\\d)");

  @Override
  public ByteBuffer apply(ByteBuffer reply) {
    return ISO_8859_1.encode(
        PORT.matcher(ISO_8859_1.decode(reply))
            .replaceAll(
                port -> {
                  int index = serverPorts.indexOf(Integer.valueOf(port.group()));
                  return index < 0 ? port.group() : proxyPorts.get(index).toString();
                }));
  }
}
