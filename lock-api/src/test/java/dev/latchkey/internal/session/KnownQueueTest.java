package dev.latchkey.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockMode;
import java.util.List;
import org.junit.jupiter.api.Test;

class KnownQueueTest {
  private final KnownQueue queue = new KnownQueue();

  @Test
  void remembersTheLatestRemovalOfAKeyThatIsUsedAgain() {
    for (int slot = 0; slot < 256; slot++) {
      queue.removalReported("q/" + slot, slot + 1);
    }
    QueueEntry removed = new QueueEntry("q/0", 300, LockMode.EXCLUSIVE);
    queue.removalReported(removed.key(), 301);
    queue.removalReported("q/other", 302);

    queue.replace(new QueueRead(List.of(removed), 0, 300));

    assertThat(queue.has(removed)).isFalse();
  }

  @Test
  void keepsAnEntryWhenItsPredecessorsRemovalIsReportedLate() {
    QueueEntry next = new QueueEntry("q/0", 12, LockMode.EXCLUSIVE);
    queue.replace(new QueueRead(List.of(next), 0, 12));

    queue.removalReported(next.key(), 11);

    assertThat(queue.has(next)).isTrue();
  }
}
