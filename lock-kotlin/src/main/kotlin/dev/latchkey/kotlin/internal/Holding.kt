package dev.latchkey.kotlin.internal

import dev.latchkey.DistributedLock
import dev.latchkey.LockHandle
import dev.latchkey.LockLostException
import dev.latchkey.internal.hooks.CallTrace
import dev.latchkey.internal.hooks.Nesting
import dev.latchkey.spi.Failures
import java.time.Duration
import kotlin.coroutines.CoroutineContext
import kotlin.coroutines.resume
import kotlin.coroutines.suspendCoroutine
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.future.await
import kotlinx.coroutines.job
import kotlinx.coroutines.withContext

/** Acquires the lock. The caller must reach [runAndRelease] without suspending. */
internal suspend fun DistributedLock.awaitHold(wait: Duration): LockHandle {
    val context = currentCoroutineContext()
    context.ensureActive()
    Nesting.check(this, context.enclosingHolds())
    val request = CallTrace.from({ ReactorBridge.lookUp(context, it) }) { acquireAsync(wait) }
    try {
        return request.await()
    } catch (failure: Throwable) {
        // The future is granted; the coroutine is cancelled before its dispatcher resumes it; await
        // then throws and drops the handle. Once cancel has returned, the future says which won.
        request.cancel(false)
        if (!request.isCompletedExceptionally) {
            release(request.join())
        }
        throw failure
    }
}

/** Runs the block in a scope that a loss cancels, and releases once that scope has ended. */
internal suspend fun <T> runAndRelease(
    held: LockHandle,
    block: suspend CoroutineScope.(LockHandle) -> T,
): T {
    val caller = currentCoroutineContext()
    val result = runCatching {
        withContext(Holds(caller[Holds], held) + ReactorBridge.inside(caller, held)) {
            val scope = coroutineContext.job
            held.whenLost().thenRun { scope.cancel(CancellationException("$held was lost")) }
            held.ensureHeld()
            block(held)
        }
    }
    val lost = release(held) ?: lossOf(held) ?: return result.getOrThrow()
    when (val failure = result.exceptionOrNull()) {
        null -> throw lost
        is LockLostException -> throw failure
        is CancellationException -> {
            // Any other error from a cancelled coroutine would fail its parent.
            caller.ensureActive()
            throw lost
        }
        else -> throw failure.apply { addSuppressed(lost) }
    }
}

private fun CoroutineContext.enclosingHolds(): List<LockHandle> =
    fold(emptyList()) { found, each ->
        if (each is Nesting.Holder) found + each.handles() else found
    }

/** Waits for the release, even if the coroutine is cancelled, and returns its failure. */
private suspend fun release(held: LockHandle): Throwable? = suspendCoroutine { caller ->
    held.releaseAsync().whenComplete { _, failure -> caller.resume(failure?.let(Failures::unwrap)) }
}

/** Only the first release reports a loss, and the block may have made that one itself. */
private fun lossOf(held: LockHandle): LockLostException? =
    held.whenLost().toCompletableFuture().getNow(null)?.let {
        LockLostException("$held was lost", it)
    }
