package dev.latchkey.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockMode;
import dev.latchkey.internal.admin.StoredParticipant;
import dev.latchkey.spi.Occupant;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DescriptionsTest {
  @Test
  void readsVersionOneAndIgnoresUnknownFields() {
    String stored =
        "host=web-1&pid=42&owner=a+%26+b&thread=main&since=1700000000000&token=9&later=x";
    var holder = new StoredParticipant(Occupant.of("id", LockMode.SHARED, stored).withToken(1));
    assertThat(holder.host()).hasValue("web-1");
    assertThat(holder.pid()).hasValue(42);
    assertThat(holder.owner()).hasValue("a & b");
    assertThat(holder.thread()).hasValue("main");
    assertThat(holder.since()).hasValue(Instant.ofEpochMilli(1700000000000L));
    assertThat(holder.token()).hasValue(9);
  }

  @Test
  void staysPrintableAsciiWithinTheLimit() {
    String wide = "锁".repeat(1000);
    assertThat(new Descriptions(wide).of(wide, Long.MAX_VALUE, Long.MAX_VALUE))
        .matches("[!-~]{1,2000}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "%", "pid=%zz", "pid=x&since=99999999999999999999", "&&=="})
  void aDamagedDescriptionSaysNothing(String stored) {
    var holder = new StoredParticipant(Occupant.of("id", LockMode.EXCLUSIVE, stored));
    assertThat(holder.pid()).isEmpty();
    assertThat(holder.since()).isEmpty();
  }
}
