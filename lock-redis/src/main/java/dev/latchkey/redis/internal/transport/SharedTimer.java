package dev.latchkey.redis.internal.transport;

import io.netty.util.HashedWheelTimer;
import io.netty.util.Timer;
import io.netty.util.concurrent.DefaultThreadFactory;
import org.jspecify.annotations.Nullable;

/** One timer for all open clients, since Netty logs an error when a JVM has more than 64. */
final class SharedTimer {
  private static @Nullable Timer timer;
  private static int users;

  private SharedTimer() {}

  static synchronized Timer join() {
    if (timer == null) {
      timer = new HashedWheelTimer(new DefaultThreadFactory("latchkey-redis-timer", true));
    }
    users++;
    return timer;
  }

  static synchronized void leave() {
    if (--users == 0 && timer != null) {
      timer.stop();
      timer = null;
    }
  }
}
