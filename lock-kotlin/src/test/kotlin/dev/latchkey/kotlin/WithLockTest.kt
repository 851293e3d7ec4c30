package dev.latchkey.kotlin

import dev.latchkey.LockBusyException
import dev.latchkey.LockHandle
import dev.latchkey.LockLostException
import dev.latchkey.LockUnavailableException
import dev.latchkey.Locks
import dev.latchkey.LossReason
import java.io.File
import java.io.IOException
import java.net.URLClassLoader
import java.util.concurrent.Callable
import java.util.concurrent.LinkedBlockingQueue
import java.util.concurrent.atomic.AtomicInteger
import kotlin.coroutines.CoroutineContext
import kotlin.time.Duration
import kotlin.time.Duration.Companion.ZERO
import kotlin.time.Duration.Companion.milliseconds
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineDispatcher
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.isActive
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AutoClose
import org.junit.jupiter.api.Test

class WithLockTest {
    @AutoClose private val fixture = Fixture()
    private val store = fixture.store
    private val locks = fixture.client()
    private val lock = locks.lock("sku")

    @Test
    fun `coroutines exclude each other on one thread and on many`() = test {
        for (dispatcher in listOf(coroutineContext, Dispatchers.IO, Dispatchers.Unconfined)) {
            val inside = AtomicInteger()
            val tokens = mutableListOf<Long>()
            List(20) {
                    async(dispatcher) {
                        lock.withLock(Duration.INFINITE) { held ->
                            assertThat(inside.incrementAndGet()).isOne()
                            delay(1)
                            tokens += held.fencingToken()
                            inside.decrementAndGet()
                        }
                    }
                }
                .awaitAll()
            assertThat(tokens).hasSize(20).isSorted().doesNotHaveDuplicates()
            assertThat(store.entryCount()).isZero()
        }
    }

    @Test
    fun `a wait leaves its thread free and a cancel leaves the queue`() = test {
        val occupied = fixture.occupy("sku")
        val waiter = launch { lock.withLock(LONG) { error("It ran") } }
        eventually { fixture.waiters("sku") == 1 }
        waiter.cancelAndJoin()
        eventually { fixture.waiters("sku") == 0 }
        occupied.close()
    }

    @Test
    fun `a cancel between the grant and the resumption releases`() = test {
        val tasks = LinkedBlockingQueue<Runnable>()
        val byHand =
            object : CoroutineDispatcher() {
                override fun dispatch(context: CoroutineContext, block: Runnable) = tasks.put(block)
            }
        val occupied = fixture.occupy("sku")
        val waiter = launch(byHand) { lock.withLock(LONG) { error("It ran") } }
        tasks.take().run()
        occupied.close()
        val resumption = tasks.take()
        assertThat(fixture.isLocked("sku")).isTrue()

        waiter.cancel()
        resumption.run()
        while (!waiter.isCompleted) tasks.take().run()
        assertThat(store.entryCount()).isZero()
    }

    @Test
    fun `a cancelled block keeps the lock until its clean-up has ended`() = test {
        val inside = CompletableDeferred<LockHandle>()
        var heldInCleanUp = false
        val holder = launch {
            lock.withLock(LONG) { held ->
                try {
                    inside.complete(held)
                    awaitCancellation()
                } finally {
                    withContext(NonCancellable) { delay(5) }
                    heldInCleanUp = held.isHeld
                }
            }
        }
        inside.await()
        holder.cancelAndJoin()
        assertThat(heldInCleanUp).isTrue()
        assertThat(store.entryCount()).isZero()
    }

    @Test
    fun `the hold covers the coroutines that the block launched`() = test {
        var heldInChild = false
        lock.withLock(LONG) { held ->
            launch(Dispatchers.IO) {
                delay(5)
                heldInChild = held.isHeld
            }
        }
        assertThat(heldInChild).isTrue()
    }

    @Test
    fun `a loss cancels the block and its children but not the caller`() = test {
        val lost =
            failureOf<LockLostException> {
                lock.withLock(LONG) {
                    launch { awaitCancellation() }
                    yield()
                    store.loseHold("sku")
                    awaitCancellation()
                }
            }
        assertThat(lost.reason()).isEqualTo(LossReason.REMOVED)
        assertThat(isActive).isTrue()
    }

    @Test
    fun `a loss is reported however the block ends`() = test {
        failureOf<LockLostException> { lock.withLock(LONG) { store.loseHold("sku") } }
        failureOf<LockLostException> {
            lock.withMaxHold(java.time.Duration.ofMillis(20)).withLock(LONG) {
                runCatching { awaitCancellation() }
            }
        }
        failureOf<LockLostException> {
            lock.withLock(LONG) { held ->
                store.loseHold("sku")
                held.releaseAsync()
                awaitCancellation()
            }
        }
        val own =
            failureOf<IOException> {
                lock.withLock(LONG) {
                    store.loseHold("sku")
                    throw IOException("The block's own")
                }
            }
        assertThat(own.suppressed.single()).isInstanceOf(LockLostException::class.java)
    }

    @Test
    fun `the loss of an outer lock ends an inner block and frees its lock`() = test {
        val lost =
            failureOf<LockLostException> {
                lock.withLock(LONG) {
                    locks.lock("inner").withLock(LONG) {
                        store.loseHold("sku")
                        awaitCancellation()
                    }
                }
            }
        assertThat(lost).hasMessageContaining("sku")
        assertThat(store.entryCount()).isZero()
    }

    @Test
    fun `a caller that is cancelled as it loses the lock does not fail its parent`() = test {
        val holder = launch {
            val caller = coroutineContext[Job]!!
            lock.withLock(LONG) {
                store.loseHold("sku")
                caller.cancel()
            }
        }
        holder.join()
        assertThat(isActive).isTrue()
    }

    @Test
    fun `asking again inside the block or in a child fails at once`() = test {
        val same =
            listOf(
                lock,
                locks.fairLock("sku"),
                locks.readWriteLock("sku").readLock(),
                locks.allOf(listOf("a", "sku")),
            )
        for (again in same) {
            val refusal =
                failureOf<IllegalStateException> {
                    lock.withLock(LONG) {
                        locks.lock("b").withLock(LONG) { again.withLock(LONG) {} }
                    }
                }
            assertThat(refusal).hasMessageContainingAll("sku", "not reentrant")
        }
        val inChild =
            failureOf<IllegalStateException> {
                lock.withLock(LONG) { repeat(2) { launch { lock.withLockOrNull(LONG) {} } } }
            }
        assertThat(inChild).hasMessageContaining("not reentrant")
        assertThat(store.entryCount()).isZero()
    }

    @Test
    fun `nesting is allowed where another name can be taken`() = test {
        val permits = locks.semaphore("api", 2)
        permits.withLock(LONG) {
            permits.withLock(LONG) {
                failureOf<IllegalStateException> { permits.withLock(LONG) {} }
            }
        }
        Fixture().use { other ->
            lock.withLock(LONG) { other.client().lock("sku").withLock(ZERO) {} }
        }
    }

    @Test
    fun `a coroutine of another scope waits its turn`() = test {
        val outside = this
        val (first, later) =
            lock.withLock(LONG) { held ->
                held.fencingToken() to outside.async { lock.withLock(LONG) { it.fencingToken() } }
            }
        assertThat(later.await()).isGreaterThan(first)
    }

    @Test
    fun `only its own busy lock gives null`() = test {
        fixture.occupy("sku").use {
            failureOf<LockBusyException> { lock.withLock(5.milliseconds) {} }
            assertThat(lock.withLockOrNull(ZERO) { "ran" }).isNull()
            failureOf<LockBusyException> {
                locks.lock("free").withLockOrNull(ZERO) { lock.withLock(ZERO) {} }
            }
        }
        assertThat(lock.withLockOrNull(-Duration.INFINITE) { "ran" }).isEqualTo("ran")
        store.startOutage()
        failureOf<LockUnavailableException> { lock.withLockOrNull(ZERO) {} }
        store.endOutage()
    }

    @Test
    fun `it needs neither Reactor nor Spring nor Micrometer`() {
        val needed = Regex("lock-api|lock-kotlin|kotlin-stdlib|kotlinx-coroutines-core")
        val classPath =
            System.getProperty("java.class.path").split(File.pathSeparator).filter {
                needed.containsMatchIn(it) || it.endsWith("test-classes")
            }
        val urls = classPath.map { File(it).toURI().toURL() }.toTypedArray()
        URLClassLoader(urls, ClassLoader.getPlatformClassLoader()).use { bare ->
            val program = bare.loadClass(Alone::class.java.name).getConstructor().newInstance()
            assertThat((program as Callable<*>).call()).isEqualTo(true)
        }
    }

    class Alone : Callable<Boolean> {
        override fun call(): Boolean = runBlocking {
            Locks.connect("memory:alone").use { locks ->
                locks.lock("sku").withLock(java.time.Duration.ZERO) { it.isHeld }
            }
        }
    }
}
