package dev.latchkey.internal.memory;

import dev.latchkey.spi.StoredClaim;
import java.time.Duration;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** The live claims. Guarded by its {@link MemoryServer}. */
final class ClaimTable {
  private record Claim(String key, String id, String description, long expiresAt) {}

  private final NavigableMap<String, Claim> byKey = new TreeMap<>();
  private final NavigableSet<Claim> byExpiry =
      new TreeSet<>(Comparator.comparingLong(Claim::expiresAt).thenComparing(Claim::key));

  boolean claim(String key, String id, String description, long expiresAt) {
    Claim claim = new Claim(key, id, description, expiresAt);
    Claim earlier = byKey.putIfAbsent(key, claim);
    return earlier == null ? byExpiry.add(claim) : earlier.id.equals(id);
  }

  Optional<StoredClaim> inspect(String key, long now) {
    return Optional.ofNullable(byKey.get(key))
        .map(
            claim ->
                StoredClaim.of(claim.id, claim.description)
                    .withTimeLeft(Duration.ofNanos(claim.expiresAt - now)));
  }

  boolean clear(String key, String id) {
    Claim claim = byKey.get(key);
    return claim != null && claim.id.equals(id) && remove(claim);
  }

  void expire(long now) {
    while (!byExpiry.isEmpty() && byExpiry.first().expiresAt <= now) {
      remove(byExpiry.first());
    }
  }

  NavigableSet<String> keys() {
    return byKey.navigableKeySet();
  }

  int size() {
    return byKey.size();
  }

  private boolean remove(Claim claim) {
    byKey.remove(claim.key);
    return byExpiry.remove(claim);
  }
}
