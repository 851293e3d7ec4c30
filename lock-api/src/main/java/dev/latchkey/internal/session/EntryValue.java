package dev.latchkey.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Occupant;

/** The stored value of an entry. This is part of the version 1 layout and never changes. */
public final class EntryValue {
  private static final String EXCLUSIVE = "latchkey/1 exclusive ";
  private static final String SHARED = "latchkey/1 shared ";

  private EntryValue() {}

  /** Returns the value to store. Every exclusive value sorts before every shared one. */
  public static byte[] of(LockMode mode, String description) {
    return ((mode == LockMode.SHARED ? SHARED : EXCLUSIVE) + description).getBytes(UTF_8);
  }

  /** Returns the mode that a value states. Any value that is not Latchkey's is exclusive. */
  public static LockMode mode(byte[] value) {
    return new String(value, UTF_8).startsWith(SHARED) ? LockMode.SHARED : LockMode.EXCLUSIVE;
  }

  /** Returns who stored a value: the request {@code id}, or else {@code foreignId}. */
  public static Occupant occupant(byte[] value, String id, String foreignId) {
    String text = new String(value, UTF_8);
    String start = text.startsWith(SHARED) ? SHARED : EXCLUSIVE;
    return text.startsWith(start)
        ? Occupant.of(id, mode(value), text.substring(start.length()))
        : Occupant.foreign(foreignId, text);
  }
}
