package dev.latchkey.internal.engine;

import static dev.latchkey.internal.engine.Rig.LEASE;
import static dev.latchkey.internal.engine.Rig.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.DeadlockPolicy;
import dev.latchkey.internal.bridge.BridgeStore;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.Settings;
import dev.latchkey.internal.time.Loop;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BridgedFloorsTest {
  @AutoClose("stop")
  private final Loop loop = Loop.start(() -> 0);

  /** A store with many counters may be ahead in one of them, and far behind in the others. */
  @ParameterizedTest
  @CsvSource({"1000, 1064", "1064, 1000", "1000, 1000"})
  void theStoreWithTheHighestTokenIsRaisedToo(long ofOlder, long ofNewer) {
    var older = new ScriptedStore();
    var newer = new ScriptedStore();
    older.highestToken = ofOlder;
    newer.highestToken = ofNewer;
    var settings =
        new Settings(
            "test",
            LEASE,
            TIMEOUT,
            TIMEOUT,
            1,
            "",
            List.of(),
            null,
            DeadlockPolicy.REPORT,
            Duration.ZERO);
    BridgeStore.open(new Context(settings, loop), older, newer).close();
    assertThat(newer.floor).isEqualTo(ofOlder);
    assertThat(older.floor).isEqualTo(ofNewer);
  }
}
