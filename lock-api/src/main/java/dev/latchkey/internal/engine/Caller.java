package dev.latchkey.internal.engine;

import dev.latchkey.internal.client.Settings;
import org.jspecify.annotations.Nullable;

/**
 * Who made an acquire call.
 *
 * @param owner the thread of a blocking call, or null for an async one
 * @param stack where the call was made, if long holds are to be reported
 */
record Caller(@Nullable Thread owner, String threadName, @Nullable Throwable stack) {
  static Caller current(Settings settings, boolean blocking) {
    Thread thread = Thread.currentThread();
    return new Caller(
        blocking ? thread : null,
        thread.getName(),
        settings.warnAfter() == null ? null : new Throwable("The lock was taken here"));
  }
}
