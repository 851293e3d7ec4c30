package dev.latchkey.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockMode;
import dev.latchkey.internal.admin.StoredParticipant;
import dev.latchkey.spi.Occupant;
import java.time.Instant;
import java.util.List;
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
    assertThat(describe(wide, null)).matches("[!-~]{1,2000}");
  }

  @Test
  void aNoteIsReadBackWholeHoweverLongTheOtherTextsAre() {
    String longest = "锁".repeat(170) + "&=";
    String id = "f".repeat(20) + "-" + "z".repeat(13);
    for (LockSpec wanted :
        List.of(
            LockSpec.single(longest, LockMode.SHARED, true),
            LockSpec.semaphore(longest, 1024),
            LockSpec.composite(
                List.of(longest, "a." + longest.substring(1), "x".repeat(24)), false))) {
      assertThat(WaitNote.canName(wanted)).isTrue();
      String stored =
          describe(longest, new WaitNote(id, wanted, id, Long.MAX_VALUE, longest, true, id));
      assertThat(stored).matches("[!-~]{1,2000}");
      WaitNote read = WaitNote.in(Descriptions.parse(stored)).orElseThrow();
      assertThat(read.wanted().names()).isEqualTo(wanted.names());
      assertThat(List.of(read.id(), read.readerId(), read.vouchesFor())).containsOnly(id);
      assertThat(read.mayBreak()).isTrue();
    }
  }

  @Test
  void readsAStoredNote() {
    String stored =
        "pid=42&behind=20&at=a.B.c%28B.java%3A7%29&wait=c1-5&waitFor=YQ.Yg&waitReader=c1-4"
            + "&waitSince=17&waitAt=here&waitBreaks=1&waitIn=0f";
    var holder = new StoredParticipant(Occupant.of("id", LockMode.EXCLUSIVE, stored));
    assertThat(holder.waitersBehind()).isEqualTo(20);
    assertThat(holder.place()).hasValue("a.B.c(B.java:7)");
    LockSpec wanted = LockSpec.composite(List.of("a", "b"), false);
    assertThat(holder.note())
        .hasValue(new WaitNote("c1-5", wanted, "c1-4", 17, "here", true, "0f"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "&waitFor=*", "&waitFor=YQ.", "&waitFor=YQ&waitPermits=9999"})
  void aDamagedNoteIsNoNote(String fields) {
    assertThat(WaitNote.in(Descriptions.parse("wait=1&waitSince=1" + fields))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "%", "pid=%zz", "pid=x&since=99999999999999999999", "&&=="})
  void aDamagedDescriptionSaysNothing(String stored) {
    var holder = new StoredParticipant(Occupant.of("id", LockMode.EXCLUSIVE, stored));
    assertThat(holder.pid()).isEmpty();
    assertThat(holder.since()).isEmpty();
  }

  private static String describe(String text, WaitNote note) {
    long most = Long.MAX_VALUE;
    return new Descriptions(text)
        .of(
            new Descriptions.Details(
                text, most, most, Integer.MAX_VALUE, note == null ? null : text, note));
  }
}
