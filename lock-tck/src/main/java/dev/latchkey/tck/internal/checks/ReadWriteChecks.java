package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;

import dev.latchkey.DistributedLock;
import dev.latchkey.DistributedReadWriteLock;
import dev.latchkey.LockHandle;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;

/** Rule 1.6. */
final class ReadWriteChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.READ_WRITE,
              'a',
              BUSY,
              "readers share, and a writer waits for the last of them",
              ReadWriteChecks::readersShare),
          check(
              Rule.READ_WRITE,
              'b',
              BUSY,
              "new readers wait behind a waiting writer",
              ReadWriteChecks::writerIsNotStarved),
          check(
              Rule.READ_WRITE,
              'c',
              BUSY,
              "a downgrade lets readers in and keeps writers out",
              ReadWriteChecks::downgrade),
          check(Rule.READ_WRITE, 'd', BUSY, "an upgrade fails at once", ReadWriteChecks::upgrade));

  private ReadWriteChecks() {}

  private static void readersShare(Trial trial) throws Exception {
    DistributedLock writer = LockKind.WRITE.of(trial.c(), trial.name());
    LockHandle first = trial.hold(LockKind.READ.of(trial.a(), trial.name()));
    trial.expectFree(LockKind.READ.of(trial.b(), trial.name()), "A reader excluded another");
    LockHandle second = trial.hold(LockKind.READ.of(trial.b(), trial.name()));
    trial.expectBusy(writer, "A writer got in beside two readers");
    first.close();
    trial.expectBusy(writer, "A writer got in when the first of two readers left");
    second.close();
    trial.expectFree(writer, "A writer was kept out after the readers had left");
  }

  private static void writerIsNotStarved(Trial trial) throws Exception {
    LockHandle reader = trial.hold(LockKind.READ.of(trial.a(), trial.name()));
    var writer = trial.enqueue(LockKind.WRITE.of(trial.b(), trial.name()), 1);
    trial.expectBusy(
        LockKind.READ.of(trial.c(), trial.name()), "A reader overtook a waiting writer");
    var secondReader = trial.enqueue(LockKind.READ.of(trial.c(), trial.name()), 2);
    var thirdReader = trial.enqueue(LockKind.READ.of(trial.a(), trial.name()), 3);
    reader.close();
    LockHandle writing = trial.await(writer, "the writer's turn");
    trial.expect(!secondReader.isDone() && !thirdReader.isDone(), "A reader overtook the writer");
    writing.close();
    trial.await(secondReader, "the first waiting reader");
    trial.await(thirdReader, "the second waiting reader, beside the first");
  }

  private static void downgrade(Trial trial) throws Exception {
    DistributedReadWriteLock lock = trial.a().readWriteLock(trial.name());
    LockHandle writing = lock.writeLock().acquire(trial.patience());
    var reader = trial.enqueue(LockKind.READ.of(trial.b(), trial.name()), 1);
    var writer = trial.enqueue(LockKind.WRITE.of(trial.c(), trial.name()), 2);
    LockHandle reading = lock.readLock().acquire(Duration.ZERO);
    writing.close();
    trial.await(reader, "a reader to join the downgraded hold").close();
    trial.expectEqual(
        1, trial.inspect(trial.name()).waiterCount(), "The number of waiting writers");
    trial.expect(reading.isHeld() && !writer.isDone(), "A writer got in beside a downgraded hold");
    reading.close();
    trial.await(writer, "the writer's turn");
  }

  private static void upgrade(Trial trial) {
    DistributedReadWriteLock lock = trial.a().readWriteLock(trial.name());
    try (LockHandle reading = lock.readLock().acquire(trial.patience())) {
      trial.expectThrown(
          IllegalStateException.class,
          "An upgrade",
          () -> lock.writeLock().acquire(trial.patience()));
      trial.expect(reading.isHeld(), "A refused upgrade ended the read hold");
    }
  }
}
