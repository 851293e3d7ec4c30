package dev.latchkey.etcd;

import dev.latchkey.internal.queue.TokenOffset;
import io.etcd.jetcd.kv.GetResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** The token offset in a key of its own. */
final class EtcdOffset extends TokenOffset {
  private static final long NO_LEASE = 0;

  private final Commands commands;
  private final String key;

  EtcdOffset(Commands commands, Layout layout) {
    this.commands = commands;
    this.key = layout.tokenOffset();
  }

  static Stored parse(GetResponse found) {
    return found.getKvs().stream()
        .map(
            stored ->
                Stored.parse(
                    stored.getValue().getBytes(), stored.getModRevision(), stored.getModRevision()))
        .findAny()
        .orElse(Stored.ABSENT);
  }

  @Override
  protected CompletionStage<Long> revision() {
    return commands
        .readAll(List.of(Layout.get(key)))
        .thenApply(found -> found.getHeader().getRevision());
  }

  @Override
  protected CompletionStage<Stored> read() {
    return commands.read(Layout.get(key)).thenApply(EtcdOffset::parse);
  }

  @Override
  protected CompletionStage<Boolean> compareAndSet(Stored expected, byte[] value) {
    return commands.onlyIf(
        Layout.put(key, value, NO_LEASE), Layout.modifiedAt(key, expected.version()));
  }
}
