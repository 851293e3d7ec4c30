package dev.latchkey.redis.internal.script;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.transport.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** One step of a SCAN of one server. */
public record KeyScan(List<String> found, String cursor) {
  /** The cursor of the first step, and the one given by the last. */
  public static final String START = "0";

  private static final int KEYS_PER_STEP = 500;

  public static CompletionStage<KeyScan> step(MasterLink link, String pattern, String cursor) {
    return link.command("SCAN", cursor, "MATCH", pattern, "COUNT", KEYS_PER_STEP)
        .thenApply(Reply::of)
        .thenApply(
            page ->
                new KeyScan(
                    page.array(1).fields().stream().map(String.class::cast).toList(),
                    page.text(0)));
  }

  /** Deletes a namespace's keys from each server. */
  public static CompletionStage<Boolean> purge(List<MasterLink> servers, Keys keys) {
    return Stages.all(servers.stream().map(link -> purgeFrom(link, keys, START)))
        .thenApply(done -> true);
  }

  // One key at a time, since a Cluster's differ in slot.
  private static CompletionStage<Boolean> purgeFrom(MasterLink link, Keys keys, String cursor) {
    return step(link, keys.patternOfNamespace(), cursor)
        .thenCompose(
            scan ->
                Stages.all(
                        keys.inNamespace(scan.found).stream().map(key -> link.command("DEL", key)))
                    .thenCompose(
                        deleted ->
                            scan.isLast()
                                ? CompletableFuture.completedFuture(true)
                                : purgeFrom(link, keys, scan.cursor)));
  }

  public List<String> names(Keys keys) {
    return found.stream().flatMap(key -> keys.nameOf(key).stream()).toList();
  }

  public boolean isLast() {
    return cursor.equals(START);
  }
}
