package dev.latchkey.kotlin

import dev.latchkey.LockClient
import dev.latchkey.LockHandle
import dev.latchkey.Locks
import dev.latchkey.spring.LatchkeyAutoConfiguration
import dev.latchkey.testing.MemoryStore
import java.time.Duration
import java.util.UUID
import kotlin.time.Duration.Companion.minutes
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration
import org.springframework.context.annotation.AnnotationConfigApplicationContext
import org.springframework.core.env.MapPropertySource

val LONG = 1.minutes

/** A memory store, and a rival process on it. */
class Fixture : AutoCloseable {
    val store: MemoryStore = MemoryStore.named(UUID.randomUUID().toString())
    private val rival = Locks.connect(store.url())
    private val opened = mutableListOf<AutoCloseable>(rival)

    fun client(): LockClient = Locks.connect(store.url()).also(opened::add)

    /** Starts an application with these beans. */
    fun app(vararg beans: Class<*>): AnnotationConfigApplicationContext =
        AnnotationConfigApplicationContext().apply {
            opened.add(this)
            val properties = mapOf<String, Any>("latchkey.url" to store.url())
            environment.propertySources.addFirst(MapPropertySource("test", properties))
            register(*beans)
            register(
                PropertyPlaceholderAutoConfiguration::class.java,
                LatchkeyAutoConfiguration::class.java,
            )
            refresh()
        }

    fun occupy(name: String): LockHandle = rival.lock(name).acquireAsync(Duration.ZERO).join()

    fun isLocked(name: String): Boolean = rival.admin().inspect(name).holders().isNotEmpty()

    fun waiters(name: String): Int = rival.admin().inspect(name).waiterCount()

    suspend fun awaitEmpty() = eventually { store.entryCount() == 0 }

    override fun close() = opened.asReversed().forEach(AutoCloseable::close)
}

/** Runs a test on one thread. Its result is Unit, without which JUnit would pass over it. */
fun test(body: suspend CoroutineScope.() -> Unit): Unit = runBlocking(block = body)

suspend fun eventually(condition: () -> Boolean) =
    withTimeout(LONG) { while (!condition()) delay(2) }

inline fun <reified E : Throwable> failureOf(body: () -> Unit): E =
    when (val failure = runCatching(body).exceptionOrNull()) {
        is E -> failure
        else -> throw AssertionError("Expected ${E::class.simpleName}, but got $failure", failure)
    }
