package dev.latchkey.zookeeper;

import static dev.latchkey.zookeeper.ZooKeeperCommands.ANY_VERSION;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.apache.zookeeper.Op;

/**
 * Remembers which queues this session has used lately, and deletes those that it made once they are
 * idle. The server removes empty containers too, but only 10,000 a minute.
 */
final class QueueNodes {
  /**
   * Deleting a queue with its last entry would make a busy lock pay for a new one each time, and
   * would use up the retries of Curator's locks, which make the queue and the entry in two steps.
   */
  private static final Duration LINGER = Duration.ofSeconds(1);

  private static final class Use {
    int requests;
    boolean createdHere;
    long idleSinceNanos;
  }

  private final StoreContext context;
  private final Transactions deletions;
  private final Map<String, Use> uses = new HashMap<>();
  private final Set<String> idle = new LinkedHashSet<>();
  private boolean scheduled;

  QueueNodes(ZooKeeperCommands commands, StoreContext context) {
    this.context = context;
    this.deletions = new Transactions(commands, context);
  }

  /** Counts a request in, and returns whether its queue is likely to exist. */
  synchronized boolean enter(String queue) {
    boolean known = uses.containsKey(queue);
    uses.computeIfAbsent(queue, any -> new Use()).requests++;
    idle.remove(queue);
    return known;
  }

  synchronized void created(String queue) {
    Use use = uses.get(queue);
    if (use != null) {
      use.createdHere = true;
    }
  }

  synchronized void leave(String queue) {
    Use use = requireNonNull(uses.get(queue));
    if (--use.requests == 0) {
      use.idleSinceNanos = context.nanoTime();
      idle.add(queue);
      schedule();
    }
  }

  /** Deletes the queues that have been idle since before a time. One in use again stays. */
  CompletionStage<?> deleteIdle(long beforeNanos) {
    return Stages.all(
        takeIdle(beforeNanos).stream()
            .map(queue -> deletions.ifExists(Op.delete(queue, ANY_VERSION))));
  }

  private synchronized List<String> takeIdle(long beforeNanos) {
    List<String> ours = new ArrayList<>();
    for (Iterator<String> oldest = idle.iterator(); oldest.hasNext(); ) {
      String queue = oldest.next();
      Use use = requireNonNull(uses.get(queue));
      if (use.idleSinceNanos >= beforeNanos) {
        break;
      }
      oldest.remove();
      uses.remove(queue);
      if (use.createdHere) {
        ours.add(queue);
      }
    }
    scheduled = false;
    schedule();
    return ours;
  }

  private void schedule() {
    if (!scheduled && !idle.isEmpty()) {
      scheduled = true;
      context.schedule(
          LINGER.dividedBy(4), () -> deleteIdle(context.nanoTime() - LINGER.toNanos()));
    }
  }
}
