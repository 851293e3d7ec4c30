package dev.latchkey.spring;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockLostException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.spring.Fleet.Cron;
import dev.latchkey.spring.Fleet.Instance;
import dev.latchkey.spring.Fleet.Rate;
import dev.latchkey.spring.Fleet.Report;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Each firing of a job runs on one instance, whatever the instances' clocks. */
class JobTest {
  private static final Duration HOUR = Duration.ofHours(1);

  @AutoClose final TestApp other = new TestApp();
  @AutoClose final Fleet fleet = new Fleet(other.store.url());

  static class Delay extends Report {
    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.HOURS)
    @RunOnce("report")
    void run() {
      work();
    }
  }

  static class Several extends Report {
    @Scheduled(cron = "0 */2 * * * *")
    @Scheduled(cron = "0 */3 * * * *")
    @Scheduled(cron = "${off:-}")
    @Scheduled(fixedRate = 3_600_000)
    @RunOnce("report")
    void run() {
      work();
    }
  }

  @EnableSchedulerLock(defaultLockAtMostFor = "1h")
  static class LeavingShedLock extends Report {
    @Scheduled(cron = "0 * * * * *")
    @SchedulerLock(name = "report")
    @RunOnce("report")
    public void run() {
      work();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT0S", "PT20S", "PT1M", "PT7M10S", "PT5H", "P400D"})
  void aClockThatIsBehindByAnyAmountRepeatsNothing(Duration skew) {
    Instance ahead = fleet.start(Cron.class, ZERO);
    Instance behind = fleet.start(Cron.class, skew.negated());
    for (int minute = 0; minute < 5; minute++) {
      ahead.scheduler().fireCron();
      behind.scheduler().fireCron();
      other.store.advanceTime(Duration.ofMinutes(1));
    }
    assertThat(fleet.runs).isEqualTo(minutes(1, 2, 3, 4, 5));
    assertThat(behind.count("skips", "reason", "done")).isEqualTo(5);
    assertThat(other.rival.admin().listClaims("")).hasSize(2);
  }

  @Test
  void whenTheFastestInstanceStopsTheNextGoesOnWhereItEnded() {
    Instance ahead = fleet.start(Cron.class, Duration.ofMinutes(2));
    Instance behind = fleet.start(Cron.class, ZERO);
    ahead.scheduler().fireCron();
    ahead.app().close();
    for (int minute = 0; minute < 5; minute++) {
      behind.scheduler().fireCron();
    }
    assertThat(fleet.runs).isEqualTo(minutes(3, 4, 5));
  }

  @Test
  void aClockThatWasYearsAheadStopsTheJobOnlyWhileItsRecordIsKept() {
    fleet.start(Cron.class, Duration.ofDays(1000)).scheduler().fireCron();
    Instance right = fleet.start(Cron.class, ZERO);
    right.scheduler().fireCron();
    other.store.advanceTime(HOUR.plusSeconds(1));
    right.scheduler().fireCron();
    assertThat(fleet.runs).hasSize(2).endsWith(minutes(2).get(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT-5S", "PT59S", "PT10M"})
  void aFiringThatStartsEarlyOrLateIsStillTheOneThatWasScheduled(Duration late) {
    Instance odd = fleet.start(Cron.class, ZERO);
    Instance punctual = fleet.start(Cron.class, ZERO);
    odd.scheduler().fireCron(late);
    punctual.scheduler().fireCron();
    punctual.scheduler().fireCron();
    assertThat(fleet.runs).containsExactly(minutes(1).get(0).plus(late), minutes(2).get(0));
  }

  @ParameterizedTest
  @CsvSource({"0 0 13 * * *, ''", "0 0 13 * * *, America/New_York", "0 * * * * *, ''"})
  void machinesInTwoZonesShareAFiringAndEitherGoesOnAlone(String cron, String zone) {
    String[] schedule = {"cron=" + cron, "zone=" + zone};
    Instance east = fleet.start(Cron.class, ZERO, ZoneId.of("Asia/Tokyo"), schedule);
    Instance west = fleet.start(Cron.class, ZERO, ZoneId.of("Europe/Berlin"), schedule);
    east.scheduler().fireCron();
    west.scheduler().fireCron();
    assertThat(fleet.runs).hasSize(1);
    west.scheduler().fireCron();
    assertThat(fleet.runs).hasSize(2);
  }

  @Test
  void theHourThatAutumnRepeatsIsNotSkipped() {
    Duration toAutumn = Duration.between(Fleet.START, Instant.parse("2030-10-26T23:30:00Z"));
    Instance one = fleet.start(Cron.class, toAutumn, ZoneId.of("Europe/Berlin"), "cron=@hourly");
    for (int hour = 0; hour < 3; hour++) {
      one.scheduler().fireCron();
    }
    assertThat(fleet.runs).hasSize(3);
  }

  @Test
  void severalSchedulesEachFireAndThoseThatCoincideRunOnce() {
    List<Instance> both =
        List.of(fleet.start(Several.class, ZERO), fleet.start(Several.class, ZERO));
    for (int firing = 0; firing < 5; firing++) {
      both.forEach(each -> each.scheduler().fireCron());
    }
    both.forEach(each -> each.scheduler().fireIntervals());
    assertThat(fleet.runs).isEqualTo(minutes(2, 3, 4, 6, 6));
  }

  @Test
  void neitherAFiringNorADirectCallOverlapsARun() {
    Instance slow = fleet.start(Cron.class, ZERO);
    Instance next = fleet.start(Cron.class, Duration.ofMinutes(1));
    Cron direct = next.app().context.getBean(Cron.class);
    fleet.work =
        () -> {
          assertThat(CurrentLock.handle().names()).containsExactly("report");
          next.scheduler().fireCron();
          assertThatThrownBy(direct::run).isInstanceOf(LockBusyException.class);
        };
    slow.scheduler().fireCron();
    assertThat(next.count("skips", "reason", "running")).isEqualTo(1);

    fleet.work = () -> {};
    direct.run();
    assertThat(fleet.runs).hasSize(2);
  }

  @Test
  void aRunThatLosesItsLockFailsAndIsNotRepeated() {
    Instance dying = fleet.start(Cron.class, ZERO);
    Instance next = fleet.start(Cron.class, ZERO);
    fleet.work = () -> other.store.loseHold("report");
    assertThatThrownBy(dying.scheduler()::fireCron).isInstanceOf(LockLostException.class);

    fleet.work = () -> {};
    next.scheduler().fireCron();
    next.scheduler().fireCron();
    assertThat(fleet.runs).isEqualTo(minutes(1, 2));
  }

  @Test
  void anInstanceThatDiesAsItReplacesTheRecordLeavesTheLatest() {
    Instance ahead = fleet.start(Cron.class, ZERO);
    ahead.scheduler().fireCron();
    ahead.scheduler().fireCron();
    ClaimInfo older = other.rival.admin().inspectClaim("report#cron-1").orElseThrow();
    assertThat(older.note()).contains("2030-01-15T00:01Z");
    other.rival.admin().clearClaim(older.name(), older.id());

    fleet.start(Cron.class, ZERO).scheduler().fireCron();
    assertThat(fleet.runs).isEqualTo(minutes(1, 2));
  }

  @Test
  void aBridgeAndAClientOfTheOldStoreLoseNoFiringBetweenThem() {
    String newStore = "latchkey.url=memory:" + UUID.randomUUID();
    Instance bridge =
        fleet.start(Cron.class, ZERO, newStore, "latchkey.bridge-from=" + other.store.url());
    Instance old = fleet.start(Cron.class, ZERO);
    for (Instance first : List.of(bridge, old, old, bridge, old, old, bridge)) {
      int before = fleet.runs.size();
      first.scheduler().fireCron();
      assertThat(fleet.runs).hasSize(before + 1);
      (first == old ? bridge : old).scheduler().fireCron();
    }
    assertThat(fleet.runs).isEqualTo(minutes(1, 2, 3, 4, 5, 6, 7));
  }

  @Test
  void aBridgeThatMissedSomeFiringsRunsTheNext() {
    String newStore = "latchkey.url=memory:" + UUID.randomUUID();
    String[] bridged = {newStore, "latchkey.bridge-from=" + other.store.url()};
    fleet.start(Cron.class, ZERO, bridged).scheduler().fireCron();
    Instance old = fleet.start(Cron.class, Duration.ofMinutes(1));
    old.scheduler().fireCron();
    old.scheduler().fireCron();

    fleet.start(Cron.class, Duration.ofMinutes(3), bridged).scheduler().fireCron();

    assertThat(fleet.runs).isEqualTo(minutes(1, 2, 3, 4));
  }

  @Test
  void metersCountRunsAndFailuresAndAnOutageIsAFailure() {
    other.store.startOutage();
    Instance one =
        fleet.start(Cron.class, ZERO, "latchkey.connect=lazy", "latchkey.store-timeout=300ms");
    var lastSuccess = one.meters().get("latchkey.job.last.success").timeGauge();
    assertThatThrownBy(one.scheduler()::fireCron).isInstanceOf(LockUnavailableException.class);
    other.store.endOutage();
    TestApp.eventually(() -> StoreHealth.of(one.app().client()).status().equals("UP"));

    fleet.work = () -> Integer.parseInt("broken");
    assertThatThrownBy(one.scheduler()::fireCron).isInstanceOf(NumberFormatException.class);
    assertThat(lastSuccess.value()).isZero();

    fleet.work = () -> {};
    long before = System.currentTimeMillis();
    one.scheduler().fireCron();
    assertThat(lastSuccess.value(TimeUnit.MILLISECONDS)).isGreaterThanOrEqualTo(before);
    assertThat(List.of(one.count("runs"), one.count("failures"))).containsExactly(2.0, 2.0);
  }

  @ParameterizedTest
  @ValueSource(classes = {Rate.class, Delay.class})
  void anIntervalIsSharedByInstancesThatStartAtOtherTimes(Class<?> job) {
    Instance first = fleet.start(job, ZERO);
    first.scheduler().fireIntervals();
    first.scheduler().fireIntervals(); // As a scheduler catches up after a pause.
    other.store.advanceTime(Duration.ofMinutes(59));
    Instance second = fleet.start(job, Duration.ofDays(3));
    second.scheduler().fireIntervals();
    assertThat(fleet.runs).hasSize(1);

    other.store.advanceTime(Duration.ofMinutes(2));
    second.scheduler().fireIntervals();
    first.scheduler().fireIntervals();
    assertThat(fleet.runs).containsExactly(Fleet.START, Fleet.START.plus(Duration.ofDays(3)));
  }

  @Test
  void aDelayCountsFromTheEndOfARun() {
    Instance first = fleet.start(Delay.class, ZERO);
    Instance second = fleet.start(Delay.class, ZERO);
    fleet.work = () -> other.store.advanceTime(Duration.ofMinutes(50));
    first.scheduler().fireIntervals();
    other.store.advanceTime(Duration.ofMinutes(50));
    second.scheduler().fireIntervals();
    assertThat(fleet.runs).hasSize(1);
  }

  @Test
  void shedLocksAnnotationMayStayDuringAMove() {
    fleet.start(LeavingShedLock.class, ZERO).scheduler().fireCron();
    assertThat(fleet.runs).hasSize(1);
  }

  /** Both of Boot's schedulers, in real time. */
  @Test
  void aSchedulerWithAThreadForEachTaskTakesTheFiringThatIsDueAndNotTheNext() {
    List<Duration> leads = new CopyOnWriteArrayList<>();
    fleet.work =
        () ->
            other
                .rival
                .admin()
                .listClaims("report#")
                .forEach(
                    record ->
                        leads.add(
                            Duration.between(
                                Instant.now(), OffsetDateTime.parse(record.note().orElseThrow()))));
    String[] everySecond = {"cron=* * * * * *", "zone=UTC"};
    fleet.start(Cron.class, new SimpleAsyncTaskScheduler(), everySecond);
    TestApp.eventually(() -> !leads.isEmpty());

    ThreadPoolTaskScheduler pool = new ThreadPoolTaskScheduler();
    pool.setClock(Clock.offset(Clock.systemUTC(), HOUR.negated()));
    Instance behind = new Instance(fleet.start(Cron.class, pool, everySecond), null);
    TestApp.eventually(() -> behind.count("skips", "reason", "done") > 0 && fleet.runs.size() > 1);

    assertThat(behind.count("runs")).isZero();
    // A task that starts half a period late is rightly taken for the next.
    assertThat(leads).allMatch(lead -> lead.toMillis() <= 500);
  }

  private static List<Instant> minutes(Integer... minutes) {
    return Stream.of(minutes).map(minute -> Fleet.START.plusSeconds(60L * minute - 30)).toList();
  }
}
