package dev.latchkey.kotlin

import dev.latchkey.LockClient
import dev.latchkey.spring.CurrentLock
import dev.latchkey.spring.Locked
import java.io.File
import kotlin.time.Duration
import kotlin.time.Duration.Companion.seconds
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.toList
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AutoClose
import org.junit.jupiter.api.Test
import org.springframework.transaction.annotation.Transactional

/** The manual's Kotlin examples, word for word. */
class ManualTest {
    class Stock {
        val tokens = mutableMapOf<Long, Long>()

        fun deduct(sku: Long, token: Long) = tokens.set(sku, token)

        fun report() = "${tokens.size} sold"
    }

    class Plain(private val locks: LockClient, private val stock: Stock) {
        suspend fun deduct(sku: Long) =
            locks.lock("sku:$sku").withLock(10.seconds) { held ->
                stock.deduct(sku, held.fencingToken())
            }

        suspend fun report(): String =
            locks.lock("report").withLockOrNull(Duration.ZERO) { stock.report() }
                ?: "Already running"
    }

    open class Annotated(private val stock: Stock) {
        @Locked(name = "sku", key = ["#sku"])
        @Transactional
        open suspend fun deduct(sku: Long) = stock.deduct(sku, CurrentLock.fencingToken())

        @Locked("export") open fun export(): Flow<String> = flow { emit(stock.report()) }
    }

    @AutoClose private val fixture = Fixture()

    @Test
    fun `the examples run`() = test {
        val app = fixture.app(Stock::class.java, Plain::class.java, Annotated::class.java)
        val plain = app.getBean(Plain::class.java)
        val annotated = app.getBean(Annotated::class.java)

        plain.deduct(1)
        annotated.deduct(2)
        assertThat(annotated.export().toList()).containsExactly("2 sold")
        assertThat(plain.report()).isEqualTo("2 sold")
        fixture.occupy("report").use { assertThat(plain.report()).isEqualTo("Already running") }
    }

    @Test
    fun `every Kotlin block of the manual is in this file`() {
        val source = File("src/test/kotlin/dev/latchkey/kotlin/ManualTest.kt").readText()
        val pages = File("../docs").walk().filter { it.extension == "md" } + File("../README.md")
        val block = Regex("```kotlin\n(.*?)```", RegexOption.DOT_MATCHES_ALL)
        val examples = pages.flatMap { block.findAll(it.readText()) }.map { it.groupValues[1] }

        assertThat(examples.toList()).isNotEmpty()
        examples.forEach { assertThat(source).containsIgnoringWhitespaces(it) }
    }
}
