package dev.latchkey.dynamodb;

import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;

/**
 * The option {@code endpoint}. The SDK takes no host with an underscore, which containers often
 * have. It is given an alias for such a host, and this resolves the alias.
 */
final class Endpoint extends SystemDefaultDnsResolver {
  private static final String ALIAS = "endpoint.invalid";
  private static final Pattern FORM =
      Pattern.compile("(https?://)([\\w.-]+|\\[[\\w:.]+])((?::\\d{1,5})?)/*");

  private final String host;
  private final URI uri;

  Endpoint(String typed) {
    Matcher parts = FORM.matcher(typed.toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new IllegalArgumentException("write it as https://HOST or http://HOST:PORT");
    }
    host = parts.group(2);
    if (host.contains("_") && parts.group(1).startsWith("https")) {
      throw new IllegalArgumentException("no certificate can name a host with an underscore");
    }
    uri = URI.create(parts.group(1) + (host.contains("_") ? ALIAS : host) + parts.group(3));
  }

  /** Returns the SDK's usual choice of a proxy, or none for the alias, which no proxy knows. */
  ProxyConfiguration proxy() {
    boolean usual = !host.contains("_");
    return ProxyConfiguration.builder()
        .useSystemPropertyValues(usual)
        .useEnvironmentVariableValues(usual)
        .build();
  }

  URI uri() {
    return uri;
  }

  @Override
  public InetAddress[] resolve(String name) throws UnknownHostException {
    return super.resolve(name.equals(ALIAS) ? host : name);
  }
}
