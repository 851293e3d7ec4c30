package dev.latchkey.tck.fault;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The replies of a sentinel or a Cluster node, with each server's address replaced by that of a
 * proxy. A client that discovers servers from them thus never goes around its proxy.
 */
final class RedisReplies extends InputStream {
  private static final Pattern REDIRECT = Pattern.compile("^(-(?:MOVED|ASK) \\d+ )(\\S+):(\\d+)$");
  private static final Pattern CLUSTER_NODE =
      Pattern.compile("(?m)^((?:txt:)?\\p{XDigit}{40} )([^\\s@]+):([1-9]\\d*)(@\\d+)\\S*");
  private static final String END = "\r\n";

  /** Opens proxies as servers are discovered. */
  interface Proxies {
    /** Returns the port on {@link EndpointProxy#HOST} that leads to a server. */
    int portFor(InetSocketAddress server, Role role);
  }

  /** Which addresses a server's replies may have. */
  enum Role {
    NONE,
    SENTINEL,
    CLUSTER_NODE
  }

  /** A value of the protocol: its first line, and the text or the values that follow. */
  private record Value(String line, String text, List<Value> items) {
    static Value bulk(char type, String text) {
      return new Value(type + Integer.toString(text.length()), text, List.of());
    }

    boolean isBulk() {
      return line.matches("[$=!]\\d+");
    }

    void writeTo(StringBuilder out) {
      out.append(line).append(END);
      if (isBulk()) {
        out.append(text).append(END);
      }
      items.forEach(item -> item.writeTo(out));
    }
  }

  private final InputStream source;
  private final Role role;
  private final Proxies proxies;
  private InputStream ready = InputStream.nullInputStream();

  RedisReplies(InputStream source, Role role, Proxies proxies) {
    this.source = new BufferedInputStream(source);
    this.role = role;
    this.proxies = proxies;
  }

  @Override
  public int read() throws IOException {
    return fill().read();
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    return fill().read(buffer, offset, length);
  }

  /** Takes all replies that have arrived, so that a delay is paid once for a pipeline. */
  private InputStream fill() throws IOException {
    if (ready.available() == 0) {
      var out = new StringBuilder();
      try {
        do {
          next().writeTo(out);
        } while (source.available() > 0);
      } catch (EOFException expected) {
        // What is complete is passed on, and after that the stream is empty.
      }
      ready = new ByteArrayInputStream(out.toString().getBytes(ISO_8859_1));
    }
    return ready;
  }

  private Value next() throws IOException {
    String line = nextLine();
    char type = line.isEmpty() ? '+' : line.charAt(0);
    int size = "$=!*~>%".indexOf(type) < 0 ? -1 : Integer.parseInt(line.substring(1));
    if (size < 0) {
      return new Value(rewrite(REDIRECT, line), "", List.of());
    }
    if ("$=!".indexOf(type) >= 0) {
      String text = new String(source.readNBytes(size), ISO_8859_1);
      nextLine();
      return Value.bulk(type, rewrite(CLUSTER_NODE, text));
    }
    List<Value> items = new ArrayList<>();
    while (items.size() < (type == '%' ? 2 * size : size)) {
      items.add(next());
    }
    if (role == Role.SENTINEL) {
      rewriteAddress(items);
    }
    return new Value(line, "", items);
  }

  private String nextLine() throws IOException {
    var line = new StringBuilder();
    for (int next = source.read(); next != '\n'; next = source.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.substring(0, Math.max(0, line.length() - 1));
  }

  /** A sentinel gives an address as a bare pair, or among the fields that describe a server. */
  private void rewriteAddress(List<Value> items) {
    List<String> texts = items.stream().map(Value::text).toList();
    boolean isPair = texts.size() == 2 && texts.get(1).matches("\\d{1,5}");
    if (isPair || texts.containsAll(List.of("ip", "port", "flags"))) {
      int host = isPair ? 0 : texts.indexOf("ip") + 1;
      int port = isPair ? 1 : texts.indexOf("port") + 1;
      boolean isSentinel = !isPair && texts.get(texts.indexOf("flags") + 1).contains("sentinel");
      int proxy = portFor(texts.get(host), texts.get(port), isSentinel ? Role.SENTINEL : Role.NONE);
      items.set(host, Value.bulk('$', EndpointProxy.HOST));
      items.set(port, Value.bulk('$', Integer.toString(proxy)));
    }
  }

  private String rewrite(Pattern addresses, String text) {
    return role == Role.CLUSTER_NODE ? addresses.matcher(text).replaceAll(this::proxied) : text;
  }

  private String proxied(MatchResult found) {
    int proxy = portFor(found.group(2), found.group(3), Role.CLUSTER_NODE);
    return "$1" + EndpointProxy.HOST + ":" + proxy + (found.groupCount() > 3 ? "$4" : "");
  }

  private int portFor(String host, String port, Role itsRole) {
    return proxies.portFor(
        InetSocketAddress.createUnresolved(host, Integer.parseInt(port)), itsRole);
  }
}
