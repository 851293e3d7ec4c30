package dev.latchkey;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Deadlocks of real threads. The simulator has the races. */
class DeadlockTest extends WithThreads {
  private final List<Deadlock> reported = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> go = new CompletableFuture<>();
  private final CompletableFuture<Void> later = new CompletableFuture<>();
  private final LockClient one = open(builder().owner("orders").listener(listener()));
  private final LockClient two = open(builder().owner("billing").listener(listener()));
  private final LockAdmin admin = open(builder()).admin();

  @Test
  void eachClientReportsOnceWithEveryThreadLockAndPlace() {
    nest("first", one.lock("a"), one.lock("b"));
    nest("second", two.fairLock("b"), two.lock("a"));
    go.complete(null);
    advanceUntil(() -> reported.size() == 2);
    store.advanceTime(ofSeconds(60));
    assertThat(reported).hasSize(2).containsOnly(reported.get(0));

    advanceUntil(
        () -> admin.deadlocks().get(0).members().stream().allMatch(m -> m.place().isPresent()));
    Deadlock found = admin.deadlocks().get(0);
    assertThat(found.id()).isEqualTo(reported.get(0).id());
    assertThat(found.members()).noneMatch(Deadlock.Member::isVictim);
    assertThat(found.toString())
        .contains("of 2 threads", "'orders' (thread 'first' of process", "'billing'")
        .containsPattern(
            "holds 'a'\\s+near .*DeadlockTest.*(\\s+from .*)*\\s+waits for 'b'\\s+at .*nest");
    assertThat(admin.inspect("a").holders().get(0).waitsFor()).containsExactly("b");
  }

  @Test
  void aRingOfFortyInOneClientIsOneDeadlockInOrder() {
    for (int i = 0; i < 40; i++) {
      nest("t" + i, one.lock("n" + i), one.lock("n" + (i + 1) % 40));
    }
    go.complete(null);
    advanceUntil(() -> !reported.isEmpty());
    List<Deadlock.Member> members = reported.get(0).members();
    assertThat(members).hasSize(40);
    for (int i = 0; i < 40; i++) {
      assertThat(members.get((i + 1) % 40).holds()).containsOnlyKeys(members.get(i).waitsFor());
    }
  }

  @Test
  void onlyAClientThatBreaksFailsAndTheOtherThenGoesOn() {
    LockClient breaking = open(Locks.builder().url(store.url() + "?deadlocks=%20Break"));
    var survivor = nest("first", one.lock("a"), one.lock("b"));
    var victim = nest("second", breaking.lock("b"), breaking.allOf(List.of("A", "a")));
    go.complete(null);
    advanceUntil(survivor::isDone);
    survivor.join();
    assertThatThrownBy(victim::join)
        .cause()
        .isInstanceOfSatisfying(
            LockDeadlockException.class,
            error -> {
              assertThat(error.name()).hasValue("a");
              assertThat(error.holder().flatMap(Participant::owner)).hasValue("orders");
              assertThat(error.deadlock().orElseThrow().members()).hasSize(2);
            })
        .hasMessageContaining("whose wait fails");
    assertThat(admin.list("")).isEmpty();
  }

  @Test
  void aThreadThatWaitsForItsOwnPermitFindsTheLockBusy() {
    DistributedLock pool = open(builder().deadlocks(DeadlockPolicy.BREAK)).semaphore("pool", 2);
    var done =
        inThread(
            "greedy",
            () -> {
              pool.lock();
              pool.lock();
              assertThat(pool.tryAcquire(LONG)).isEmpty();
              assertThatThrownBy(pool::lock).isInstanceOf(LockDeadlockException.class);
            });
    advanceUntil(done::isDone);
    done.join();
  }

  @Test
  void aReaderBehindAWriterIsInADeadlockUntilTheWriterLeaves() {
    nest("first", one.readWriteLock("a").readLock(), one.lock("b"));
    var second = nest("second", two.lock("b"), two.readWriteLock("a").readLock());
    var writer = two.readWriteLock("a").writeLock().acquireAsync(LONG);
    eventually(() -> admin.inspect("a").waiterCount() == 1);
    go.complete(null);
    advanceUntil(() -> !admin.deadlocks().isEmpty());
    assertThat(admin.deadlocks().get(0))
        .asString()
        .contains("the read lock of 'a' behind a writer");
    writer.cancel(false);
    advanceUntil(second::isDone);
    assertThat(admin.deadlocks()).isEmpty();
  }

  @Test
  void aDowngradedHoldStaysSharedWhenItsThreadWaits() {
    DistributedReadWriteLock lock = one.readWriteLock("a");
    nest("second", two.lock("b"), two.readWriteLock("a").writeLock());
    inThread(
        "first",
        () -> {
          lock.writeLock().lock();
          lock.readLock().lock();
          lock.writeLock().unlock();
          one.lock("b").lock();
        });
    advanceUntil(() -> !holderWaitsFor("a").isEmpty());
    two.readWriteLock("a").readLock().acquire(Duration.ZERO).close();
    go.complete(null);
    advanceUntil(() -> !reported.isEmpty());
    assertThat(reported.get(0)).asString().contains("holds the read lock of 'a'");
  }

  @Test
  void anyOfCountsOnlyOnceItsLastWayOutIsInTheCycle() {
    nest("third", two.lock("c"), two.lock("a"), later);
    nest("first", one.lock("a"), one.anyOf(List.of("b", "c")));
    nest("second", two.lock("b"), two.lock("a"));
    go.complete(null);
    advanceUntil(() -> !holderWaitsFor("a").isEmpty() && !holderWaitsFor("b").isEmpty());
    store.advanceTime(ofSeconds(10));
    assertThat(admin.deadlocks()).isEmpty();
    assertThat(reported).isEmpty();

    later.complete(null);
    advanceUntil(() -> !reported.isEmpty());
    assertThat(reported.get(0).members()).hasSize(3);
  }

  @Test
  void asyncHoldsAndClientsThatAreOffAreLeftOut() {
    LockClient off = open(builder().deadlocks(DeadlockPolicy.OFF));
    nest("first", one.lock("a"), one.lock("b"));
    nest("second", off.lock("b"), off.lock("a"));
    inThread(
        "third",
        () -> {
          one.lock("c").acquireAsync(LONG).join();
          one.lock("c").lock();
        });
    go.complete(null);
    advanceUntil(() -> !holderWaitsFor("a").isEmpty() && admin.inspect("a").waiterCount() == 1);
    store.advanceTime(ofSeconds(10));
    assertThat(holderWaitsFor("b")).isEmpty();
    assertThat(holderWaitsFor("c")).isEmpty();
    assertThat(admin.deadlocks()).isEmpty();
    assertThat(reported).isEmpty();
  }

  @Test
  void anUnknownPolicyIsRefused() {
    assertThatThrownBy(() -> Locks.connect(store.url() + "?deadlocks=on"))
        .hasMessageContainingAll("deadlocks", "report, break or off");
  }

  private List<String> holderWaitsFor(String name) {
    return admin.inspect(name).holders().stream().flatMap(h -> h.waitsFor().stream()).toList();
  }

  /** Starts a thread that takes one lock now, and the other within it on {@link #go}. */
  private CompletableFuture<Void> nest(String name, DistributedLock outer, DistributedLock inner) {
    return nest(name, outer, inner, go);
  }

  private CompletableFuture<Void> nest(
      String name, DistributedLock outer, DistributedLock inner, CompletableFuture<Void> when) {
    CompletableFuture<Void> holding = new CompletableFuture<>();
    var done =
        inThread(
            name,
            () ->
                outer.call(
                    LONG,
                    held -> {
                      holding.complete(null);
                      when.join();
                      return inner.call(LONG, both -> true);
                    }));
    holding.join();
    return done;
  }

  @AfterEach
  void letThreadsEnd() {
    go.complete(null);
    later.complete(null);
  }

  private LockListener listener() {
    return new LockListener() {
      @Override
      public void onDeadlock(LockEvent event, Deadlock deadlock) {
        reported.add(deadlock);
      }
    };
  }
}
