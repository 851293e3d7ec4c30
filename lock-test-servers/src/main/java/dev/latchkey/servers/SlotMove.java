package dev.latchkey.servers;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A hash slot on its way from one master to another. Until it is finished, clients meet ASK. */
public final class SlotMove {
  private static final String BATCH = "100";
  private static final String TIMEOUT_MILLIS = "20000";

  private final RedisClusterDeployment cluster;
  private final String key;
  private final String slot;
  private final RedisServer source;
  private final RedisServer target;

  SlotMove(RedisClusterDeployment cluster, String key, RedisServer source, RedisServer target) {
    this.cluster = cluster;
    this.key = key;
    this.slot = Integer.toString(cluster.slotOf(key));
    this.source = source;
    this.target = target;
    setSlot(target, "IMPORTING", source);
    setSlot(source, "MIGRATING", target);
  }

  /** Returns the master that the slot leaves. */
  public RedisServer source() {
    return source;
  }

  /** Returns the master that the slot goes to. */
  public RedisServer target() {
    return target;
  }

  /** Returns up to a hundred of the slot's keys that are still on the source. */
  public List<String> remainingKeys() {
    List<?> keys =
        (List<?>) requireNonNull(source.command("CLUSTER", "GETKEYSINSLOT", slot, BATCH));
    return keys.stream().map(String::valueOf).toList();
  }

  /** Sends the target a command on a key that has moved, as a client does after an ASK. */
  public @Nullable Object askTarget(String... words) {
    return target.converse(List.of(List.of("ASKING"), List.of(words)));
  }

  /** Moves one key, if it exists, and leaves the slot's others where they are. */
  public void moveKey(String name) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "MIGRATE", Port.HOST, Integer.toString(target.port()), name, "0", TIMEOUT_MILLIS));
    if (target.hasPassword()) {
      command.addAll(List.of("AUTH2", target.user(), target.password()));
    }
    source.command(command.toArray(String[]::new));
  }

  /** Moves every key, and leaves the slot itself with the source. */
  public void moveKeys() {
    Wait.until(
        "slot " + slot + " to empty",
        () -> {
          List<String> keys = remainingKeys();
          keys.forEach(this::moveKey);
          return keys.isEmpty();
        });
  }

  /** Moves what is left, gives the slot to the target, and waits until every node knows. */
  public void finish() {
    moveKeys();
    // The target first, or the two would redirect clients to each other.
    setSlot(target, "NODE", target);
    setSlot(source, "NODE", target);
    Wait.until("slot " + slot + " to change hands", () -> cluster.masterOf(key).equals(target));
  }

  private void setSlot(RedisServer node, String state, RedisServer other) {
    node.command("CLUSTER", "SETSLOT", slot, state, other.text("CLUSTER", "MYID"));
  }
}
