package dev.latchkey.simulation;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The claims of a store that expires them itself. */
final class ClaimTable {
  private record Kept(String id, long expiresAt) {}

  private final World world;
  private final Map<String, Kept> claims = new HashMap<>();

  ClaimTable(World world) {
    this.world = world;
  }

  boolean claim(String name, String id, Duration keep) {
    Kept live = claims.get(name);
    if (live != null && live.expiresAt > world.now()) {
      return live.id.equals(id);
    }
    claims.put(name, new Kept(id, world.now() + keep.toNanos()));
    return true;
  }
}
