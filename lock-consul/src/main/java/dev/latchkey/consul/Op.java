package dev.latchkey.consul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import java.util.Base64;

/** One operation of a transaction. If it fails, so does the whole transaction. */
record Op(String verb, String key, String value, long flags, String session, long index) {
  /** Reads the keys with a prefix. The verb for one key would fail if that is absent. */
  static Op read(String prefix) {
    return new Op("get-tree", prefix, "", 0, "", 0);
  }

  static Op requireAbsent(String key) {
    return new Op("check-not-exists", key, "", 0, "", 0);
  }

  static Op requireUnchanged(Stored seen) {
    return new Op("check-index", seen.key(), "", 0, "", seen.modifiedAt());
  }

  /** Writes a key and binds it to a session. Fails if another has it, or during a lock delay. */
  static Op lock(String key, String value, long flags, String session) {
    return new Op("lock", key, value, flags, session, 0);
  }

  /** Writes a key that was last modified at an index, or with 0, that is absent. */
  static Op replace(String key, long index, String value) {
    return new Op("cas", key, value, 0, "", index);
  }

  static Op delete(String key) {
    return new Op("delete", key, "", 0, "", 0);
  }

  /** Fails if the key has changed, and succeeds if it is absent. */
  static Op deleteUnchanged(Stored seen) {
    return new Op("delete-cas", seen.key(), "", 0, "", seen.modifiedAt());
  }

  static Op deleteAll(String prefix) {
    return new Op("delete-tree", prefix, "", 0, "", 0);
  }

  JsonObject toJson() {
    JsonObject fields = new JsonObject();
    fields.addProperty("Verb", verb);
    fields.addProperty("Key", key);
    if (!value.isEmpty()) {
      fields.addProperty("Value", Base64.getEncoder().encodeToString(value.getBytes(UTF_8)));
    }
    if (!session.isEmpty()) {
      fields.addProperty("Session", session);
      fields.addProperty("Flags", flags);
    }
    if (index != 0) {
      fields.addProperty("Index", index);
    }
    JsonObject op = new JsonObject();
    op.add("KV", fields);
    return op;
  }
}
