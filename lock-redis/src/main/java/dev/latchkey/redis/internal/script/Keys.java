package dev.latchkey.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LockMode;
import dev.latchkey.redis.internal.transport.Slots;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreRefusedException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The names of keys and channels: version 1 of the stored layout, which never changes. */
public final class Keys {
  /** No namespace has a slash, so only a name in the empty namespace could start like this. */
  static final String RESERVED = "latchkey/v1/";

  /** Counters per hash. More would leave longer token spans to names that share one. */
  private static final int STRIPES = 64;

  private final String namespace;
  private final String prefix;
  private final Deployment deployment;

  Keys(String namespace, Deployment deployment) {
    this(namespace, namespace.isEmpty() ? "" : namespace + ":", deployment);
  }

  private Keys(String namespace, String prefix, Deployment deployment) {
    this.namespace = namespace;
    this.prefix = prefix;
    this.deployment = deployment;
  }

  /** The keys of one operation, all in one slot if this is a Cluster. */
  public record Group(int slot, List<String> keys) {
    static Group of(String key) {
      return new Group(Slots.of(key), List.of(key));
    }

    int stripe() {
      return slot % STRIPES;
    }
  }

  public String main(String name) {
    return prefix + name;
  }

  /** Returns every key of a lock, in the order that dispatch.lua expects. */
  public Group lock(String name) {
    String key = main(name);
    int slot = Slots.of(key);
    String beside = beside(slot);
    return new Group(
        slot,
        List.of(
            key,
            beside + "queue/" + key,
            beside + "deadlines/" + key,
            beside + "requests/" + key,
            tokens(slot)));
  }

  /** Returns the fewest keys that renew a hold: readers' deadlines are kept with the queue. */
  public Group toRenew(String name, LockMode mode) {
    return mode == LockMode.SHARED ? lock(name) : Group.of(main(name));
  }

  public String tokens(int slot) {
    return beside(slot) + "tokens/" + namespace;
  }

  public String claim(String name) {
    return RESERVED + "claim/" + main(name);
  }

  /** Returns keys for a listing of claims: their {@link #main} key of a name is its claim. */
  public Keys ofClaims() {
    return new Keys(namespace, claim(""), deployment);
  }

  /** Returns the keys that every script is given first. */
  List<String> ofNode() {
    return deployment == Deployment.REDLOCK
        ? List.of(RESERVED + "member", RESERVED + "leases/" + namespace)
        : List.of();
  }

  /** Returns the pattern for SCAN that matches the main keys of names with a prefix. */
  public String pattern(String namePrefix) {
    return main(namePrefix).replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
  }

  /** Returns the name of a key that {@link #pattern} matched, unless it can be no lock's. */
  Optional<String> nameOf(String key) {
    String name = key.substring(prefix.length());
    return name.isEmpty()
            || isReserved(name)
            || name.getBytes(UTF_8).length > LockStore.MAX_NAME_BYTES
        ? Optional.empty()
        : Optional.of(name);
  }

  /** Returns a pattern for SCAN that matches at least every key of the namespace. */
  String patternOfNamespace() {
    return "*" + namespace + "*";
  }

  /** Returns the keys that belong to this namespace and no other. The empty one has none. */
  List<String> inNamespace(List<String> keys) {
    String quoted = Pattern.quote(namespace);
    String siblings = RESERVED + "(\\{\\d+}/)?";
    Pattern own =
        Pattern.compile(
            "(?s)(%s(queue|deadlines|requests|claim)/)?%s:.+|%s(tokens|leases)/%s"
                .formatted(siblings, quoted, siblings, quoted));
    return prefix.isEmpty() ? List.of() : keys.stream().filter(own.asMatchPredicate()).toList();
  }

  public boolean isReserved(String name) {
    return prefix.isEmpty() && name.startsWith(RESERVED);
  }

  public static String wakeChannel(String clientId) {
    return RESERVED + "wake/" + clientId;
  }

  /** Returns the channel on which Redisson announces the release of an {@code RLock}. */
  public static String redissonChannel(String key) {
    return "redisson_lock__channel:" + (key.contains("{") ? key : "{" + key + "}");
  }

  public static String fence(String key) {
    return RESERVED + Slots.tag(Slots.of(key)) + "/fence/" + key;
  }

  private String beside(int slot) {
    return deployment == Deployment.CLUSTER ? RESERVED + Slots.tag(slot) + "/" : RESERVED;
  }

  public static StoreRefusedException reservedName() {
    return new StoreRefusedException(
        "In the empty namespace, a name must not start with " + RESERVED, null);
  }
}
