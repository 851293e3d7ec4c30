package dev.latchkey.kotlin

import dev.latchkey.LockBusyException
import dev.latchkey.LockClient
import dev.latchkey.LockLostException
import dev.latchkey.LockUnavailableException
import dev.latchkey.spring.CurrentLock
import dev.latchkey.spring.Locked
import java.io.IOException
import java.util.concurrent.CountDownLatch
import java.util.concurrent.atomic.AtomicInteger
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.FlowCollector
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.AutoClose
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LockedSuspendTest {
    data class Order(val id: Long)

    @JvmInline value class Sku(val code: String)

    open class Shop {
        @Locked(name = "sku", waitFor = "1m")
        open suspend fun <T> locked(body: suspend () -> T): T = body()

        @Locked("other") open suspend fun <T> other(body: suspend () -> T): T = body()

        @Locked(name = "sku", waitFor = "0s") open suspend fun now() {}

        @Locked(name = "order", key = ["#tenant + ':' + #order.id", "#p0"])
        open suspend fun keyed(tenant: String, order: Order): List<String> =
            CurrentLock.handle().names()

        @Locked(name = "sku", key = ["#sku"])
        open suspend fun byValue(sku: Sku): List<String> = CurrentLock.handle().names()

        @Locked(name = "sku", skipIfBusy = true) open suspend fun unit() {}

        @Locked(name = "sku", skipIfBusy = true) open suspend fun flag(): Boolean = true

        @Locked(name = "sku", skipIfBusy = true) open suspend fun count(): Int? = 1

        @Locked(name = "sku", skipIfBusy = true) open fun some(): Flow<Int> = flowOf(1)

        @Locked(name = "sku", waitFor = "1m")
        open fun <T> stream(body: suspend FlowCollector<T>.() -> Unit): Flow<T> = flow(body)

        @Locked("sku")
        open suspend fun <T> streamLater(body: suspend FlowCollector<T>.() -> Unit): Flow<T> =
            flow(body)
    }

    interface Counter {
        suspend fun next(name: String): Long
    }

    open class TokenCounter : Counter {
        @Locked(key = ["#name"])
        override suspend fun next(name: String) = CurrentLock.fencingToken()
    }

    @AutoClose private val fixture = Fixture()
    private val store = fixture.store
    private val app = fixture.app(Shop::class.java, TokenCounter::class.java)
    private val shop = app.getBean(Shop::class.java)

    @AfterEach fun `nothing is left`() = test { fixture.awaitEmpty() }

    @Test
    fun `calls exclude each other, and each finds the lock released`() = test {
        for (dispatcher in listOf(coroutineContext, Dispatchers.IO, Dispatchers.Unconfined)) {
            val inside = AtomicInteger()
            val seen =
                List(20) {
                    async(dispatcher) {
                        shop.locked {
                            inside.incrementAndGet()
                            delay(1)
                            inside.getAndDecrement()
                        }
                    }
                }
            assertThat(seen.awaitAll()).containsOnly(1)
            assertThat(store.entryCount()).isZero()
        }
    }

    @Test
    fun `results and errors pass through`() = test {
        assertThat(shop.locked<String?> { null }).isNull()
        failureOf<IOException> { shop.locked<Unit> { throw IOException("The function's own") } }
        assertThat(store.entryCount()).isZero()
        assertThat(app.getBean(Counter::class.java).next("counter")).isPositive()
    }

    @Test
    fun `keys read the declared parameters`() = test {
        assertThat(shop.keyed("acme", Order(7))).containsExactly("order:acme", "order:acme:7")
        assertThat(shop.byValue(Sku("a1"))).containsExactly("sku:a1")
    }

    @Test
    fun `the current lock follows the coroutine from thread to thread and no further`() = test {
        val caller = Thread.currentThread()
        shop.locked {
            val held = CurrentLock.handle()
            assertThat(Thread.currentThread()).isSameAs(caller)
            assertThat(withContext(Dispatchers.IO) { CurrentLock.handle() }).isSameAs(held)
            assertThat(shop.other { CurrentLock.handle().names() }).containsExactly("other")
            assertThat(CurrentLock.handle()).isSameAs(held)
            val neighbour =
                this@test.async { failureOf<IllegalStateException> { CurrentLock.handle() } }
            neighbour.await()
        }
        failureOf<IllegalStateException> { CurrentLock.handle() }
    }

    @Test
    fun `a busy lock fails or skips, and an outage never skips`() = test {
        fixture.occupy("sku").use {
            failureOf<LockBusyException> { shop.now() }
            shop.unit()
            assertThat(shop.flag()).isFalse()
            assertThat(shop.count()).isNull()
            assertThat(shop.some().toList()).isEmpty()
        }
        assertThat(shop.flag()).isTrue()
        assertThat(shop.count()).isOne()
        store.startOutage()
        val failure = runCatching { shop.flag() }.exceptionOrNull()
        store.endOutage()
        assertThat(failure).isInstanceOf(LockUnavailableException::class.java)
    }

    @Test
    fun `a cancelled wait leaves the queue`() = test {
        fixture.occupy("sku").use {
            val waiter = launch { shop.locked { error("It ran") } }
            eventually { fixture.waiters("sku") == 1 }
            waiter.cancelAndJoin()
            eventually { fixture.waiters("sku") == 0 }
        }
    }

    @Test
    fun `a cancelled function keeps the lock until it has really ended`() = test {
        for (call in ways) {
            val inside = CompletableDeferred<Unit>()
            val cancelled = CountDownLatch(1)
            val heldAtEnd = CompletableDeferred<Boolean>()
            val caller = launch {
                call {
                    val held = CurrentLock.handle()
                    try {
                        withContext(Dispatchers.IO) {
                            inside.complete(Unit)
                            cancelled.await()
                        }
                    } finally {
                        withContext(NonCancellable) { delay(5) }
                        heldAtEnd.complete(held.isHeld)
                    }
                }
            }
            inside.await()
            caller.cancelAndJoin()
            cancelled.countDown()
            assertThat(heldAtEnd.await()).isTrue()
            fixture.awaitEmpty()
        }
    }

    @Test
    fun `a loss cancels the function and is reported once it has ended`() = test {
        for (call in ways) {
            var ended = false
            failureOf<LockLostException> {
                call {
                    try {
                        store.loseHold("sku")
                        awaitCancellation()
                    } finally {
                        withContext(NonCancellable) { delay(5) }
                        ended = true
                    }
                }
            }
            assertThat(ended).isTrue()
            failureOf<LockLostException> { call { store.loseHold("sku") } }
        }
    }

    @Test
    fun `asking again for the same lock fails at once, by either means`() = test {
        val lock = app.getBean(LockClient::class.java).lock("sku")
        val all: List<suspend (suspend () -> Unit) -> Unit> =
            ways + listOf { body -> lock.withLock(LONG) { body() } }
        for (outer in all) {
            for (inner in all) {
                assertThat(failureOf<IllegalStateException> { outer { inner {} } })
                    .hasMessageContaining("not reentrant")
            }
        }
    }

    @Test
    fun `a flow is locked anew for each collection, until its last element is handled`() = test {
        val collector = Thread.currentThread()
        val tokens =
            shop.stream {
                assertThat(Thread.currentThread()).isSameAs(collector)
                repeat(3) { emit(CurrentLock.handle()) }
            }
        assertThat(store.entryCount()).isZero()

        val checked =
            tokens.map { held ->
                delay(5)
                assertThat(held.isHeld).isTrue()
                held.fencingToken()
            }
        val first = checked.toList()
        assertThat(store.entryCount()).isZero()
        assertThat(first).hasSize(3)
        assertThat(checked.first()).isGreaterThan(first.last())
    }

    @Test
    fun `a flow from a suspending function is locked while it emits`() = test {
        assertThat(shop.streamLater { emit(fixture.isLocked("sku")) }.toList())
            .containsExactly(true)
        assertThat(store.entryCount()).isZero()
    }

    open class SkipsWithNoValue {
        @Locked(name = "a", skipIfBusy = true) open suspend fun total(): Int = 1
    }

    open class Launches {
        @Locked("a") open fun start(): Job = Job()
    }

    open class Defers {
        @Locked("a") open suspend fun start(): Deferred<Int> = CompletableDeferred(1)
    }

    open class KeysOnContinuation {
        @Locked(key = ["#p1"]) open suspend fun run(name: String) = name
    }

    class NotOpen {
        @Locked("a") suspend fun run() = delay(1)
    }

    @Test
    fun `a function that cannot be locked stops the start`() {
        val causes =
            mapOf(
                SkipsWithNoValue::class to "make the result nullable",
                Launches::class to "kotlinx.coroutines.Job",
                Defers::class to "kotlinx.coroutines.Deferred",
                KeysOnContinuation::class to "uses #p1",
                NotOpen::class to "final",
            )
        for ((bean, cause) in causes) {
            assertThatThrownBy { fixture.app(bean.java) }.hasStackTraceContaining(cause)
        }
    }

    private val ways: List<suspend (suspend () -> Unit) -> Unit> =
        listOf({ body -> shop.locked(body) }, { body -> shop.stream<Int> { body() }.toList() })
}
