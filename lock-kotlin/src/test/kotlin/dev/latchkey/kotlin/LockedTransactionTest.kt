package dev.latchkey.kotlin

import dev.latchkey.LockHandle
import dev.latchkey.LockLostException
import dev.latchkey.servers.PostgresServer
import dev.latchkey.spring.CurrentLock
import dev.latchkey.spring.Locked
import io.r2dbc.spi.ConnectionFactories
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.single
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AutoClose
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.springframework.context.annotation.Bean
import org.springframework.r2dbc.connection.R2dbcTransactionManager
import org.springframework.r2dbc.core.DatabaseClient
import org.springframework.r2dbc.core.await
import org.springframework.r2dbc.core.awaitOne
import org.springframework.transaction.annotation.EnableTransactionManagement
import org.springframework.transaction.annotation.Transactional
import org.springframework.transaction.reactive.TransactionalOperator
import org.springframework.transaction.reactive.executeAndAwait

private typealias Sale = suspend (suspend (LockHandle) -> Unit) -> Boolean

/** Suspending functions and flows in R2DBC transactions, on a real PostgreSQL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LockedTransactionTest {
    @EnableTransactionManagement
    class Database {
        private val server = PostgresServer().start()
        private val connections =
            ConnectionFactories.get("r2dbc:postgresql://latchkey@${server.address()}/latchkey")

        @Bean fun server(): PostgresServer = server

        @Bean fun transactionManager() = R2dbcTransactionManager(connections)

        @Bean fun stock() = Stock(DatabaseClient.create(connections))
    }

    class Stock(private val sql: DatabaseClient) {
        suspend fun create() = sql.sql("CREATE TABLE stock AS SELECT 0 AS units").await()

        suspend fun get(): Int =
            sql.sql("SELECT units FROM stock").map { row, _ -> row.get(0) as Int }.awaitOne()

        suspend fun set(units: Int) = sql.sql("UPDATE stock SET units = $units").await()

        /** Reads, decides and writes: right only if nobody else does so before the commit. */
        suspend fun sellOne(): Boolean {
            val units = get()
            if (units > 0) set(units - 1)
            return units > 0
        }
    }

    open class Shop(private val stock: Stock) {
        @Locked(name = "sku", waitFor = "1m")
        @Transactional
        open suspend fun sell(then: suspend (LockHandle) -> Unit): Boolean =
            stock.sellOne().also { then(CurrentLock.handle()) }

        @Locked(name = "sku", waitFor = "1m")
        @Transactional
        open fun sales(then: suspend (LockHandle) -> Unit): Flow<Boolean> = flow {
            emit(stock.sellOne().also { then(CurrentLock.handle()) })
        }
    }

    @AutoClose private val fixture = Fixture()
    private val app = fixture.app(Database::class.java, Shop::class.java)
    private val shop = app.getBean(Shop::class.java)
    private val stock = app.getBean(Stock::class.java).apply { test { create() } }
    private val ways: List<Sale> = listOf({ shop.sell(it) }, { shop.sales(it).single() })

    private fun eachWay(body: suspend CoroutineScope.(Sale) -> Unit) = test {
        for (sell in ways) {
            stock.set(5)
            body(sell)
            fixture.awaitEmpty()
        }
    }

    @Test
    fun `nothing is oversold`() = eachWay { sell ->
        val sold = List(8) { async(Dispatchers.Default) { sell {} } }.awaitAll()
        assertThat(sold.count { it }).isEqualTo(5)
        assertThat(stock.get()).isZero()
    }

    @Test
    fun `a loss rolls back`() = eachWay { sell ->
        failureOf<LockLostException> { sell { lose() } }
        failureOf<LockLostException> {
            sell {
                lose()
                awaitCancellation()
            }
        }
        assertThat(stock.get()).isEqualTo(5)
    }

    @Test
    fun `a cancel rolls back, and the lock outlasts the function`() = eachWay { sell ->
        val written = CompletableDeferred<Unit>()
        val heldAtEnd = CompletableDeferred<Boolean>()
        val caller = launch {
            sell { held ->
                try {
                    written.complete(Unit)
                    awaitCancellation()
                } finally {
                    withContext(NonCancellable) { delay(100) }
                    heldAtEnd.complete(held.isHeld)
                }
            }
        }
        written.await()
        caller.cancelAndJoin()
        assertThat(heldAtEnd.await()).isTrue()
        fixture.awaitEmpty()
        assertThat(stock.get()).isEqualTo(5)
    }

    @Test
    fun `the lock outlasts the transaction of its caller`() = eachWay { sell ->
        val outer = TransactionalOperator.create(app.getBean(R2dbcTransactionManager::class.java))
        val heldAfterCall =
            outer.executeAndAwait {
                lateinit var hold: LockHandle
                sell { hold = it }
                hold.isHeld
            }
        assertThat(heldAfterCall).isTrue()
        assertThat(stock.get()).isEqualTo(4)
    }

    private suspend fun lose() = withContext(Dispatchers.IO) { fixture.store.loseHold("sku") }
}
