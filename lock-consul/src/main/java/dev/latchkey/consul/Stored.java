package dev.latchkey.consul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.latchkey.LockMode;
import dev.latchkey.internal.session.EntryValue;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.spi.Occupant;
import java.util.Base64;

/**
 * A key as Consul gave it.
 *
 * @param session the session that has locked it, or "" if there is none or that one has ended
 */
record Stored(
    String key, String value, long flags, String session, long createdAt, long modifiedAt) {
  static Stored parse(JsonElement json) {
    JsonObject fields = json.getAsJsonObject();
    return new Stored(
        text(fields, "Key"),
        new String(Base64.getDecoder().decode(text(fields, "Value")), UTF_8),
        fields.get("Flags").getAsLong(),
        text(fields, "Session"),
        fields.get("CreateIndex").getAsLong(),
        fields.get("ModifyIndex").getAsLong());
  }

  /** A key serves many requests in turn, so it is the value that has the request's id. */
  static String value(LockMode mode, String id, String description) {
    return new String(EntryValue.of(mode, (id + " " + description)), UTF_8);
  }

  boolean isLatchkeys() {
    return value.startsWith("latchkey/1 ");
  }

  boolean isLocked() {
    return !session.isEmpty();
  }

  LockMode mode() {
    return EntryValue.mode(value.getBytes(UTF_8));
  }

  QueueEntry entry() {
    return new QueueEntry(key, createdAt, mode());
  }

  Occupant occupant() {
    Occupant found = EntryValue.occupant(value.getBytes(UTF_8), "", session + "@" + modifiedAt);
    String[] parts = found.description().split(" ", 2);
    return found.isForeign() ? found : Occupant.of(parts[0], mode(), parts[parts.length - 1]);
  }

  private static String text(JsonObject fields, String name) {
    return fields.get(name) instanceof JsonPrimitive text ? text.getAsString() : "";
  }
}
