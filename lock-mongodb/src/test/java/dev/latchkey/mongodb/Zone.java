package dev.latchkey.mongodb;

import com.mongodb.spi.dns.DnsClient;
import com.mongodb.spi.dns.DnsClientProvider;
import com.mongodb.spi.dns.DnsException;
import com.mongodb.spi.dns.InetAddressResolver;
import com.mongodb.spi.dns.InetAddressResolverProvider;
import java.net.InetAddress;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the place of DNS for the driver. {@code pPORT.latchkey.test} is a server on loopback. */
public final class Zone implements DnsClientProvider {
  private static final Pattern SERVICE = Pattern.compile(".*p(\\d+)\\.latchkey\\.test");

  @Override
  public DnsClient create() {
    return (name, type) -> {
      Matcher service = SERVICE.matcher(name);
      if (!service.matches()) {
        throw new DnsException("No such name: " + name, null);
      }
      return List.of(
          type.equals("SRV")
              ? "0 0 " + service.group(1) + " member.latchkey.test."
              : "authSource=latchkey");
    };
  }

  /** Every host is this one, and {@code pair.latchkey.test} has two of its addresses. */
  public static final class Hosts implements InetAddressResolverProvider {
    @Override
    public InetAddressResolver create() {
      return host ->
          host.equals("pair.latchkey.test")
              ? List.of(InetAddress.getByName("127.0.0.1"), InetAddress.getByName("127.0.0.2"))
              : List.of(InetAddress.getLoopbackAddress());
    }
  }
}
