package dev.latchkey.internal.session;

/**
 * One change in a namespace, from a watch that reports all of them in order.
 *
 * @param kind what happened
 * @param key where it happened
 * @param revision when it happened, on the same scale as the entries' positions
 */
public record WatchEvent(Kind kind, String key, long revision) {
  /** What happened. */
  public enum Kind {
    /** A key was created. */
    CREATED,
    /** A key has a new value. */
    AMENDED,
    /** A key was removed. */
    REMOVED,
    /** The token offset was written. */
    OFFSET_CHANGED
  }
}
