package dev.latchkey.internal.client;

import dev.latchkey.DeadlockPolicy;
import dev.latchkey.LockListener;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A client's settings, checked and with defaults filled in.
 *
 * @param maxWaiters how many acquire calls may be under way at once
 * @param owner the user's label for this client, or empty
 * @param warnAfter when a hold is reported as too long, or null for never
 * @param retain how long a grant may be kept after its release
 */
public record Settings(
    String namespace,
    Duration lease,
    Duration storeTimeout,
    Duration closeGrace,
    int maxWaiters,
    String owner,
    List<LockListener> listeners,
    @Nullable Duration warnAfter,
    DeadlockPolicy deadlocks,
    Duration retain) {}
