package dev.latchkey.kotlin

import dev.latchkey.LockClient
import dev.latchkey.LockEvent
import dev.latchkey.LockListener
import dev.latchkey.Locks
import dev.latchkey.servers.RedisServer
import dev.latchkey.spring.Locked
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicInteger
import kotlin.random.Random
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.withTimeoutOrNull
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AutoClose
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test

/** Times calls out at random instants. `-Dtimeouts=100000` sets how many, in each test. */
class TimedOutCallsTest {
    private val wanted = Integer.getInteger("timeouts", 2_000)
    private val inside = ConcurrentHashMap.newKeySet<String>()
    private val entered = AtomicInteger()
    private val overlaps = AtomicInteger()
    @AutoClose private val fixture = Fixture()

    open class Service {
        @Locked(key = ["#name"], waitFor = "1m")
        open suspend fun run(name: String, body: suspend () -> Unit) = body()
    }

    @Test fun `withLock leaks nothing in memory`() = withLockOn(fixture.store.url())

    @Test
    @Tag("store")
    fun `withLock leaks nothing on Redis`() = RedisServer().start().use { withLockOn(it.url()) }

    @Test
    fun `a Locked function leaks nothing`() = test {
        val service = fixture.app(Service::class.java).getBean(Service::class.java)
        timeOut { name -> service.run(name) { work(name) } }
        fixture.awaitEmpty()
    }

    private fun withLockOn(url: String) = test {
        val grants = AtomicInteger()
        val counter =
            object : LockListener {
                override fun onAcquired(event: LockEvent) {
                    grants.incrementAndGet()
                }
            }
        val clients = List(2) { Locks.builder().url(url).listener(counter).build() }
        try {
            timeOut { name -> clients.random().lock(name).withLock(LONG) { work(name) } }
            // The clients are still open, so anything that leaked would be renewed for ever.
            eventually { NAMES.all { isUnused(clients[0], it) } }
            println("${grants.get() - entered.get()} grants crossed a cancel")
        } finally {
            clients.forEach(LockClient::close)
        }
    }

    private suspend fun timeOut(call: suspend (String) -> Unit) {
        val timedOut = AtomicInteger()
        val completed = AtomicInteger()
        coroutineScope {
            repeat(64) { worker ->
                launch(if (worker % 2 == 0) Dispatchers.Default else Dispatchers.Unconfined) {
                    while (timedOut.get() < wanted || entered.get() < wanted / 10) {
                        val done =
                            withTimeoutOrNull(Random.nextLong(1, 12)) { call(NAMES.random()) }
                        (if (done == null) timedOut else completed).incrementAndGet()
                    }
                }
            }
        }
        println("$timedOut timed out, $entered got inside, $completed completed")
        assertThat(overlaps.get()).isZero()
    }

    private suspend fun work(name: String) {
        entered.incrementAndGet()
        if (!inside.add(name)) overlaps.incrementAndGet()
        try {
            delay(Random.nextLong(6))
        } finally {
            inside.remove(name)
        }
    }

    private fun isUnused(client: LockClient, name: String) =
        client.admin().inspect(name).let { it.holders().isEmpty() && it.waiterCount() == 0 }

    private companion object {
        val NAMES = List(32) { "sku:$it" }
    }
}
