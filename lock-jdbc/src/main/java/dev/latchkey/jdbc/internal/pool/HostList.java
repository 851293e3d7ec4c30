package dev.latchkey.jdbc.internal.pool;

import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the primary among a URL's hosts. The drivers take the first host that answers, which after
 * a failover is often the old primary, and most try only the first address of a name.
 *
 * <p>Hosts are tried one at a time, so that a second one that wrongly takes writes is not chosen
 * merely for being quicker. Thread-safe.
 */
final class HostList {
  /** Connects to a URL with one host. */
  @FunctionalInterface
  interface Login {
    Connection at(String address, boolean isOneOfSeveral) throws SQLException;
  }

  private static final Pattern URL = Pattern.compile("(jdbc:\\w+://)([^/?(]+)(/.*)");
  private static final Pattern HOST = Pattern.compile("([\\w.-]+)((?::\\d+)?)");

  private final String start;
  private final List<String> hosts;
  private final String end;

  /** Goes first, so that a silent host delays only one login. */
  private volatile String lastGood;

  private HostList(Matcher url) {
    this.start = url.group(1);
    this.hosts = Stream.of(url.group(2).split(",", -1)).map(String::strip).toList();
    this.end = url.group(3);
    this.lastGood = hosts.get(0);
  }

  /** Returns nothing for a URL in one of a driver's special forms, which is left to the driver. */
  static Optional<HostList> of(String address) {
    return Optional.of(URL.matcher(address)).filter(Matcher::matches).map(HostList::new);
  }

  Connection connect(Login login) throws SQLException {
    String last = lastGood;
    List<String> candidates =
        hosts.stream()
            .flatMap(host -> Stream.concat(Stream.of(host), otherAddresses(host).stream()))
            .sorted(Comparator.comparing(host -> !host.equals(last)))
            .toList();
    List<SQLException> failures = new ArrayList<>();
    for (String host : candidates) {
      try {
        Connection connection = login.at(start + host + end, candidates.size() > 1);
        lastGood = host;
        return connection;
      } catch (SQLException e) {
        // Trying a refused password at every address could lock the account.
        if (SqlErrors.concernsCredentials(e) && hosts.size() == 1) {
          throw e;
        }
        // And that says more than a host that is down.
        failures.add(SqlErrors.concernsCredentials(e) ? 0 : failures.size(), e);
      }
    }
    failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
    throw failures.get(0);
  }

  /** Returns all but the first address of a name, each with the port. */
  private static List<String> otherAddresses(String host) {
    Matcher parts = HOST.matcher(host);
    try {
      return parts.matches()
          ? Stream.of(InetAddress.getAllByName(parts.group(1)))
              .skip(1)
              .map(
                  ip ->
                      ip instanceof Inet6Address
                          ? "[" + ip.getHostAddress() + "]"
                          : ip.getHostAddress())
              .map(ip -> ip + parts.group(2))
              .toList()
          : List.of();
    } catch (UnknownHostException leftToTheDriver) {
      return List.of();
    }
  }
}
