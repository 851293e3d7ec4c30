package dev.latchkey.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockMode;
import dev.latchkey.internal.record.Acquire.Standing;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.record.StoredRecord;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Applies random transitions, old ones among them, and checks what must hold after each. */
class TransitionsTest {
  private static final int MAX_BYTES = 2_600;
  private static final long LEASE = 1_000;

  /** A transition, and the request that it is about. */
  private record Step(String id, Transition<?> transition) {}

  private final Set<Object> answers = new HashSet<>();

  @Test
  void everyHistoryKeepsTheQueuesRules() {
    for (int seed = 0; seed < 40; seed++) {
      try {
        run(new Random(seed));
      } catch (AssertionError e) {
        throw new AssertionError("With seed " + seed, e);
      }
    }
    assertThat(answers).containsAll(EnumSet.allOf(Standing.class)).contains(true, false);
  }

  @Test
  void aClearedClaimLeavesARecordInTheWayOfALateCopyOfItsWrite() {
    var now = new StoreTime(0, FakeStore.EPOCH_MILLIS, FakeStore.EPOCH_MILLIS);
    LockRecord claimed =
        Transitions.claim("id", LEASE, "").apply(LockRecord.absent("job"), now).record();

    LockRecord cleared = Transitions.unclaim("id").apply(claimed, now).record();

    assertThat(cleared.entries()).isEmpty();
    assertThat(cleared.isGarbage(now)).isFalse();
  }

  private void run(Random random) {
    LockRecord record = LockRecord.absent("a name").storedAs("v1");
    List<Step> past = new ArrayList<>();
    long time = FakeStore.EPOCH_MILLIS;
    for (int i = 0; i < 500; i++) {
      time += random.nextInt(random.nextInt(20) == 0 ? 800 : 30);
      var now = new StoreTime(0, time - random.nextInt(50), time + random.nextInt(50));
      Step step =
          i > 0 && random.nextInt(5) == 0 ? past.get(random.nextInt(i)) : step(random, record, i);
      past.add(step);
      String text = RecordFormat.encode(record);

      Transition.Result<?> result = step.transition().apply(record, now);

      assertThat(step.transition().apply(record, now)).as("a pure function").isEqualTo(result);
      assertThat(RecordFormat.decode(StoredRecord.of("key", "v2", text))).isEqualTo(record);
      checkState(result.record());
      checkChange(record, result.record(), step.id(), now);
      answers.add(result.answer());
      record = result.record();
    }
  }

  private static Step step(Random random, LockRecord record, int number) {
    LockMode mode = random.nextBoolean() ? LockMode.SHARED : LockMode.EXCLUSIVE;
    String description = "d".repeat(random.nextInt(40));
    boolean fresh = record.entries().isEmpty() || random.nextInt(3) == 0;
    Entry entry =
        fresh
            ? new Entry("id" + number, mode, 0, 0, LEASE, description)
            : record.entries().get(random.nextInt(record.entries().size()));
    String id = entry.id();
    long token = entry.token();
    long top = Math.max(record.floor(), record.ceiling());
    var block = new TokenBlock(random.nextBoolean() ? "v1" : "v0", top, top + 200);
    return new Step(
        id,
        switch (fresh ? 0 : random.nextInt(8)) {
          case 3 -> Transitions.renew(id, token);
          case 4 -> Transitions.amend(id, token, mode, description, MAX_BYTES);
          case 5 -> Transitions.raiseFloor(id, token, record.floor() + random.nextInt(200));
          case 6 -> Transitions.release(id, token, random.nextInt(2) * LEASE);
          case 7 -> Transitions.revoke(id);
          default ->
              new Acquire(
                  entry.granted(0),
                  fresh,
                  random.nextInt(5) > 0,
                  random.nextLong(top + 1),
                  random.nextBoolean() ? entry.deadline() : 0,
                  !fresh && random.nextBoolean() ? block : null,
                  random.nextBoolean(),
                  MAX_BYTES);
        });
  }

  private static void checkState(LockRecord record) {
    List<Entry> entries = record.entries();
    List<Entry> holders = entries.stream().filter(Entry::isHolder).toList();
    assertThat(entries.stream().map(Entry::id)).doesNotHaveDuplicates();
    assertThat(holders).as("holders come first").isEqualTo(entries.subList(0, holders.size()));
    if (holders.size() > 1) {
      assertThat(holders).allMatch(holder -> holder.mode() == LockMode.SHARED);
    }
    if (holders.size() < entries.size() && record.ceiling() - record.floor() >= Outcome.MAX_SPAN) {
      LockMode next = entries.get(holders.size()).mode();
      assertThat(holders)
          .as("the next waiter waits for a reason")
          .anyMatch(holder -> next == LockMode.EXCLUSIVE || holder.mode() == LockMode.EXCLUSIVE);
    }
    assertThat(RecordFormat.fits(record, MAX_BYTES)).isTrue();
  }

  private static void checkChange(LockRecord before, LockRecord after, String id, StoreTime now) {
    assertThat(after.floor()).isGreaterThanOrEqualTo(before.floor());
    List<Integer> formerPlaces = new ArrayList<>();
    long tokensUsed = before.floor();
    for (Entry entry : after.entries()) {
      Entry old = before.find(entry.id());
      boolean stays = old != null && (old.equals(entry) || !old.hasExpired(now));
      formerPlaces.add(stays ? before.indexOf(entry.id()) : Integer.MAX_VALUE);
      if (stays && old.isHolder()) {
        assertThat(entry.token()).isEqualTo(old.token());
        assertThat(entry.mode()).isIn(old.mode(), LockMode.SHARED);
      } else if (entry.isHolder()) {
        assertThat(entry.token()).isGreaterThan(tokensUsed);
        tokensUsed = entry.token() + Outcome.MAX_SPAN - 1;
        assertThat(tokensUsed).isLessThanOrEqualTo(Math.min(after.floor(), after.ceiling()));
      }
      if (old == null || old.deadline() != entry.deadline()) {
        assertThat(entry.id()).as("only a request's own call extends it").isEqualTo(id);
        assertThat(entry.millisLeft(now)).isGreaterThanOrEqualTo(LEASE);
      }
    }
    assertThat(formerPlaces).as("nobody overtakes").isSorted();
    assertThat(before.entries())
        .as("no other request goes before its time")
        .allMatch(
            old -> old.id().equals(id) || old.hasExpired(now) || after.find(old.id()) != null);
  }
}
