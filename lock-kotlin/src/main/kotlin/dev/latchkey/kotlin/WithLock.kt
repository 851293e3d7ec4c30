package dev.latchkey.kotlin

import dev.latchkey.DistributedLock
import dev.latchkey.LockBusyException
import dev.latchkey.LockHandle
import dev.latchkey.LockLostException
import dev.latchkey.LockUnavailableException
import dev.latchkey.kotlin.internal.awaitHold
import dev.latchkey.kotlin.internal.runAndRelease
import kotlin.time.Duration
import kotlin.time.toJavaDuration
import kotlinx.coroutines.CoroutineScope

/**
 * Acquires the lock, runs [block] and releases, without blocking a thread.
 *
 * The hold belongs to the block, on whichever threads it runs, and lasts until the block and the
 * coroutines that it launched have ended. If the lock is lost they are cancelled. If the caller is
 * cancelled, at whatever instant, nothing stays held or queued.
 *
 * The hold is not reentrant: asking for the same lock inside the block, or in one of its children,
 * fails at once. Do not close the handle.
 *
 * @param wait how long to wait; zero or less is one attempt, and [Duration.INFINITE] has no limit
 * @throws LockBusyException if others held the lock for the whole wait
 * @throws LockUnavailableException if the store could not say
 * @throws LockLostException if the lock was lost before its release
 * @throws IllegalStateException if an enclosing block holds the lock, or the client is closed
 */
public suspend fun <T> DistributedLock.withLock(
    wait: Duration,
    block: suspend CoroutineScope.(LockHandle) -> T,
): T = withLock(wait.toJavaDuration(), block)

/** Like the other [withLock], with Java's duration. */
public suspend fun <T> DistributedLock.withLock(
    wait: java.time.Duration,
    block: suspend CoroutineScope.(LockHandle) -> T,
): T = runAndRelease(awaitHold(wait), block)

/**
 * Like [withLock], but returns null without running [block] if the lock is busy. A store's outage
 * is still an error, and so is a [LockBusyException] from inside the block.
 */
public suspend fun <T> DistributedLock.withLockOrNull(
    wait: Duration,
    block: suspend CoroutineScope.(LockHandle) -> T,
): T? = withLockOrNull(wait.toJavaDuration(), block)

/** Like the other [withLockOrNull], with Java's duration. */
public suspend fun <T> DistributedLock.withLockOrNull(
    wait: java.time.Duration,
    block: suspend CoroutineScope.(LockHandle) -> T,
): T? {
    val held =
        try {
            awaitHold(wait)
        } catch (busy: LockBusyException) {
            return null
        }
    return runAndRelease(held, block)
}
