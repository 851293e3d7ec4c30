package dev.latchkey.tck.internal.run;

import dev.latchkey.Locks;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.tck.StoreFixture;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings of one run. */
public record RunSettings(
    StoreFixture fixture, List<String> namespaces, long seed, Duration patience) {
  /** Longer than the patience, so that expiry cannot do what a check expects of a release. */
  public static final Duration LONG_LEASE = Duration.ofSeconds(30);

  /** Returns the settings of a client with the long lease, which closes without waiting. */
  public Locks.Builder builder(String url) {
    return Locks.builder()
        .url(url)
        .namespace(namespaces.get(0))
        .lease(LONG_LEASE)
        .storeTimeout(Duration.ofSeconds(5))
        .closeGrace(Duration.ZERO);
  }

  /** Returns the passwords in the fixture's URL, before the hosts or among a driver's options. */
  public List<String> passwords() {
    Stream<String> options =
        Pattern.compile("(?i)password=([^&]+)")
            .matcher(fixture.url())
            .results()
            .map(match -> match.group(1));
    return Stream.concat(StoreUrl.parse(fixture.url()).password().stream(), options).toList();
  }

  public String redact(String text) {
    return passwords().stream().reduce(text, (rest, password) -> rest.replace(password, "***"));
  }
}
