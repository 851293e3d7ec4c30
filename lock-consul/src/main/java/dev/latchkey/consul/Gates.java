package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreRefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Keeps {@code consul lock} out. That knows nothing of queues and takes one key, the name's
 * <i>gate</i>, so a request is granted only once Latchkey has that key too.
 *
 * <p>Among Latchkey's requests the queue alone decides. So the one whose turn it is takes the gate
 * from any other, in a single transaction that leaves no opening. Readers share a gate, which stays
 * until the last of them has left.
 */
final class Gates {
  /** By this {@code consul lock} tells a lock from other data. */
  private static final long LOCK_FLAGS = 0x2ddccbc058a50c18L;

  private final ConsulSession session;

  /** Which names were contended lately, by hash. A wrong guess costs one more write. */
  private final AtomicIntegerArray contended = new AtomicIntegerArray(1_024);

  Gates(ConsulSession session) {
    this.session = session;
  }

  /** Returns whether somebody other than Latchkey holds a gate. */
  static boolean isForeign(Stored gate) {
    return gate.isLocked() && !gate.isLatchkeys();
  }

  /**
   * Returns whether a reader can rely on a gate as it is. One from before the reader's arrival may
   * be about to be deleted by a client that has seen an empty queue.
   */
  static boolean covers(Stored gate, Stored reader) {
    return gate.isLocked()
        && gate.mode() == LockMode.SHARED
        && reader.mode() == LockMode.SHARED
        && gate.modifiedAt() >= reader.createdAt();
  }

  /** Returns the operations that put a gate on a session, if it is still as it was seen. */
  static List<Op> replace(String queue, Optional<Stored> seen, String value, String session) {
    String key = Layout.gate(queue);
    return List.of(
        seen.map(Op::deleteUnchanged).orElse(Op.requireAbsent(key)),
        Op.lock(key, value, LOCK_FLAGS, session));
  }

  /**
   * Takes a gate, and reads it, if the request (the first operation) and the gate are unchanged.
   */
  CompletionStage<Result> take(Stored request, Optional<Stored> seen) {
    String queue = QueueEntry.parentOf(request.key());
    if (seen.isPresent() && seen.get().flags() != LOCK_FLAGS) {
      return failedFuture(
          new StoreRefusedException(
              Printable.quote(Layout.gate(queue))
                  + " is no lock: it is a semaphore of 'consul lock -n', or other data",
              null));
    }
    String value = Stored.value(request.mode(), request.occupant().id(), "");
    return session.write(
        queue,
        id -> {
          List<Op> ops = new ArrayList<>(List.of(Op.requireUnchanged(request)));
          ops.addAll(replace(queue, seen, value, id));
          ops.add(Op.read(Layout.gate(queue)));
          return ops;
        });
  }

  /**
   * Returns whether a new request should try for the gate as it joins. If that fails, so does the
   * join.
   */
  boolean isLikelyFree(String queue) {
    return contended.get(Math.floorMod(queue.hashCode(), contended.length())) == 0;
  }

  void note(String queue, boolean isContended) {
    contended.set(Math.floorMod(queue.hashCode(), contended.length()), isContended ? 1 : 0);
  }
}
