package dev.latchkey.cli.internal.admin;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.spi.Printable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The output of {@code --json}. Every field is always there, and null if it is not known. */
final class LockJson {
  private LockJson() {}

  static String of(LockInfo lock) {
    var json = new JsonObject();
    json.addProperty("name", lock.name());
    json.add("holders", array(lock.holders()));
    json.add("waiters", array(lock.waiters()));
    json.addProperty("waiterCount", lock.waiterCount());
    return line(json);
  }

  static String ofRevoke(String name, String holder, boolean revoked) {
    var json = new JsonObject();
    json.addProperty("name", name);
    json.addProperty("holder", holder);
    json.addProperty("revoked", revoked);
    return line(json);
  }

  private static JsonArray array(List<Participant> participants) {
    var array = new JsonArray();
    for (Participant who : participants) {
      var json = new JsonObject();
      json.addProperty("id", who.id());
      json.addProperty("mode", Cells.mode(who));
      json.addProperty("foreign", who.isForeign());
      json.addProperty("owner", who.owner().orElse(null));
      json.addProperty("host", who.host().orElse(null));
      json.addProperty("pid", boxed(who.pid()));
      json.addProperty("thread", who.thread().orElse(null));
      json.addProperty("since", who.since().map(Instant::toString).orElse(null));
      json.addProperty("token", boxed(who.token()));
      json.addProperty("timeLeftMillis", who.timeLeft().map(Duration::toMillis).orElse(null));
      array.add(json);
    }
    return array;
  }

  private static @Nullable Long boxed(OptionalLong number) {
    return number.isPresent() ? number.getAsLong() : null;
  }

  /**
   * JSON lets DEL, C1 controls and bidirectional marks through raw. Java's escapes are JSON's too.
   */
  private static String line(JsonObject json) {
    return Printable.escape(json.toString());
  }
}
