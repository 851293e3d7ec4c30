package dev.latchkey.tck.history;

import static dev.latchkey.tck.history.Violation.Kind.LOST_UPDATE;
import static dev.latchkey.tck.history.Violation.Kind.OVERLAP;
import static dev.latchkey.tck.history.Violation.Kind.TOKEN_DID_NOT_RISE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Histories built by hand. Times are in seconds, and a hold stays valid for at most 5. */
class CheckerTest {
  private static final long SECOND = 1_000_000_000;

  private final List<Hold> holds = new ArrayList<>();
  private final List<Update> updates = new ArrayList<>();
  private final List<Incident> incidents = new ArrayList<>();

  @Test
  void acceptsWritersInTurnAndReadersTogetherInAnyOrderOfTokens() {
    writer(1, 0, 1);
    reader(9, 2, 5);
    reader(7, 3, 4);
    writer(20, 6, 7);
    holds.add(new Hold("other", "b", LockMode.EXCLUSIVE, 1, 0, 9 * SECOND));
    wrote(1, 1);
    wrote(20, 2);

    assertThat(check()).isEmpty();
  }

  @Test
  void showsTheTwoWritersThatOverlapAndTheFaultBeforeThem() {
    writer(1, 0, 1);
    writer(2, 2, 5);
    writer(3, 4, 6);
    fault(Set.of(), 3, 4);
    fault(Set.of(), 8, 9);

    assertThat(check())
        .singleElement()
        .hasToString(
            """
            Two conflicting holds were valid at once:
                op2 held 'a' exclusive with token 2, valid from 2.000000 s to 5.000000 s
                op3 held 'a' exclusive with token 3, valid from 4.000000 s to 6.000000 s
                fault: trouble (store), from 3.000000 s to 4.000000 s\
            """);
  }

  @Test
  void findsAWriterInsideALongReadBehindShorterReads() {
    reader(1, 0, 9);
    reader(2, 1, 2);
    writer(3, 4, 5);

    assertThat(kinds()).containsExactly(OVERLAP);
  }

  @Test
  void findsAReaderInsideAWrite() {
    writer(1, 0, 9);
    reader(2, 1, 2);

    assertThat(kinds()).containsExactly(OVERLAP);
  }

  @ParameterizedTest
  @ValueSource(longs = {4, 5})
  void findsATokenThatFellOrWasGivenTwice(long token) {
    writer(5, 0, 1);
    writer(token, 2, 3);

    assertThat(kinds()).containsExactly(TOKEN_DID_NOT_RISE);
  }

  @Test
  void findsAWriterWhoseTokenIsBelowThatOfAnyEarlierReader() {
    reader(9, 0, 1);
    reader(3, 2, 3);
    writer(5, 4, 5);

    assertThat(kinds()).containsExactly(TOKEN_DID_NOT_RISE);
  }

  @Test
  void excusesARemovedHoldUntilItCouldHaveNoticed() {
    writer(1, 0, 7);
    fault(Set.of("a"), 1, 2);
    writer(2, 3, 4);

    assertThat(check()).isEmpty();
  }

  @Test
  void excusesARemovedGrantThatItsHolderHeardOfAfterItsSuccessor() {
    fault(Set.of("a"), 1, 2);
    writer(2, 3, 4);
    writer(1, 5, 6);

    assertThat(check()).isEmpty();
  }

  @Test
  void aFaultOfTheWholeStoreRemovesTheNamesOfTheFasterThreadsToo() {
    Fault failover = new Fault("failover", Fault.Removes.ALL_NAMES, target -> () -> {});

    assertThat(failover.removedAt(null))
        .containsAll(Workload.NAMES)
        .containsAll(Workload.MORE_NAMES);
  }

  @Test
  void findsARemovedHoldThatNeverNoticed() {
    writer(1, 0, 8);
    fault(Set.of("a"), 1, 2);
    writer(2, 3, 4);

    assertThat(kinds()).containsExactly(OVERLAP);
  }

  @ParameterizedTest
  @ValueSource(longs = {4, 5})
  void findsARemovedHoldThatIsNotFencedOff(long successor) {
    writer(5, 0, 4);
    fault(Set.of("a"), 1, 2);
    writer(successor, 3, 4);

    assertThat(kinds()).containsExactly(OVERLAP, TOKEN_DID_NOT_RISE);
  }

  @Test
  void aRemovalExcusesNeitherOtherNamesNorWhatCameBeforeIt() {
    fault(Set.of("b"), 0, 1);
    writer(1, 0, 3);
    writer(2, 2, 3);
    fault(Set.of("a"), 4, 5);

    assertThat(kinds()).containsExactly(OVERLAP);
  }

  @Test
  void findsALostUpdate() {
    wrote(1, 1);
    wrote(2, 2);
    wrote(3, 2);

    assertThat(kinds()).containsExactly(LOST_UPDATE);
    assertThat(check().get(0).evidence())
        .satisfiesExactly(
            first -> assertThat(first).startsWith("op2 wrote 2"),
            second -> assertThat(second).startsWith("op3 wrote 2"));
  }

  @Test
  void reportsOnlyTheFirstFewOfAFlood() {
    for (int i = 1; i <= 100; i++) {
      writer(i, i, 200);
    }

    assertThat(kinds()).containsExactly(OVERLAP, OVERLAP, OVERLAP);
  }

  private void writer(long token, long from, long until) {
    holds.add(
        new Hold("op" + token, "a", LockMode.EXCLUSIVE, token, from * SECOND, until * SECOND));
  }

  private void reader(long token, long from, long until) {
    holds.add(new Hold("op" + token, "a", LockMode.SHARED, token, from * SECOND, until * SECOND));
  }

  private void wrote(long token, long value) {
    updates.add(new Update("op" + token, "a", token, value, 0));
  }

  private void fault(Set<String> removes, long from, long until) {
    incidents.add(new Incident("trouble", "store", removes, from * SECOND, until * SECOND));
  }

  private List<Violation> check() {
    // Workers report side by side, so the order of the record must not matter.
    Collections.reverse(holds);
    return Checker.check(new History(0, Duration.ofSeconds(5), holds, updates, incidents));
  }

  private List<Violation.Kind> kinds() {
    return check().stream().map(Violation::kind).toList();
  }
}
