package dev.latchkey.kotlin

import brave.Tracing
import brave.handler.MutableSpan
import brave.handler.SpanHandler
import brave.propagation.ThreadLocalCurrentTraceContext
import brave.propagation.TraceContext
import dev.latchkey.LockClient
import dev.latchkey.spring.LatchkeyTracingAutoConfiguration
import dev.latchkey.spring.Locked
import io.micrometer.core.instrument.kotlin.asContextElement
import io.micrometer.observation.Observation
import io.micrometer.observation.ObservationRegistry
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor.KEY
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext
import io.micrometer.tracing.brave.bridge.BraveTracer
import io.micrometer.tracing.handler.DefaultTracingObservationHandler
import java.util.concurrent.CompletableFuture
import java.util.concurrent.CopyOnWriteArrayList
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.reactor.awaitSingleOrNull
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AutoClose
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.springframework.context.annotation.Bean
import reactor.core.publisher.Mono
import reactor.core.scheduler.Schedulers

/** Every way to take a lock, under Spring and a real tracer. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TracingTest {
    class Spans : SpanHandler() {
        val ended = CopyOnWriteArrayList<MutableSpan>()

        override fun end(context: TraceContext, span: MutableSpan, cause: Cause) = ended.add(span)
    }

    class Tracer {
        /** As under Boot. By Brave's default, a new thread would inherit its creator's span. */
        @Bean
        fun brave(spans: Spans): Tracing =
            Tracing.newBuilder()
                .currentTraceContext(ThreadLocalCurrentTraceContext.create())
                .addSpanHandler(spans)
                .build()

        @Bean
        fun observations(brave: Tracing): ObservationRegistry {
            val current = BraveCurrentTraceContext(brave.currentTraceContext())
            val handler = DefaultTracingObservationHandler(BraveTracer(brave.tracer(), current))
            return ObservationRegistry.create().apply {
                observationConfig().observationHandler(handler)
            }
        }
    }

    open class Shop {
        @Locked("sku:1") open fun blocking(body: () -> Unit) = body()

        @Locked("sku:1")
        open fun stage(body: () -> Unit): CompletableFuture<Unit> =
            CompletableFuture.completedFuture(body())

        @Locked("sku:1") open fun publisher(body: Mono<Void>): Mono<Void> = body

        @Locked("sku:1") open suspend fun suspending(body: suspend () -> Unit) = body()

        @Locked("sku:1") open fun stream(body: suspend () -> Unit): Flow<Int> = flow { body() }
    }

    @AutoClose private val fixture = Fixture()
    private val app =
        fixture.app(
            Spans::class.java,
            Tracer::class.java,
            Shop::class.java,
            LatchkeyTracingAutoConfiguration::class.java,
        )
    private val spans = app.getBean(Spans::class.java).ended
    private val observations = app.getBean(ObservationRegistry::class.java)
    private val shop = app.getBean(Shop::class.java)
    private val lock = app.getBean(LockClient::class.java).lock("sku:1")
    private val coroutineWays: List<suspend (suspend () -> Unit) -> Unit> =
        listOf(
            { body -> lock.withLock(LONG) { body() } },
            { body -> shop.suspending(body) },
            { body -> shop.stream(body).toList() },
        )

    /** Finds its parent as WebClient and R2DBC do. */
    private val reactiveWork =
        Mono.deferContextual<Void> { context ->
            Observation.createNotStarted("work", observations)
                .parentObservation(context.get<Observation>(KEY))
                .start()
                .stop()
            Mono.empty()
        }

    @Test fun `a blocking method`() = assertNested { it.scoped(Runnable { shop.blocking(::work) }) }

    @Test fun `a stage`() = assertNested { it.scoped(Runnable { shop.stage(::work).join() }) }

    @Test
    fun `a publisher, with the trace in its context alone`() = assertNested { request ->
        shop.publisher(reactiveWork).contextWrite { it.put(KEY, request) }.block()
    }

    @Test
    fun `a publisher that is subscribed on the thread of another request`() =
        assertNested { request ->
            Observation.start("unfinished", observations).openScope().use {
                // Micrometer would make work on this thread a child of what is open here.
                val elsewhere = reactiveWork.subscribeOn(Schedulers.parallel())
                shop.publisher(elsewhere).contextWrite { it.put(KEY, request) }.block()
            }
        }

    @Test
    fun `a coroutine that carries its observation from thread to thread`() {
        for (call in coroutineWays) {
            assertNested { request ->
                val carried = request.openScope().use { observations.asContextElement() }
                runBlocking(carried) {
                    call {
                        delay(1)
                        withContext(Dispatchers.IO) { work() }
                    }
                    assertThat(observations.currentObservation).isSameAs(request)
                }
            }
        }
    }

    @Test
    fun `a coroutine with the trace in its Reactor context, as under WebFlux`() {
        val works: List<suspend () -> Unit> =
            listOf({ work() }, { reactiveWork.awaitSingleOrNull() })
        for (call in coroutineWays) {
            for (work in works) {
                assertNested { request ->
                    mono(Dispatchers.Unconfined) { call(work) }
                        .contextWrite { it.put(KEY, request) }
                        .block()
                }
            }
        }
    }

    private fun work() = Observation.start("work", observations).stop()

    private fun assertNested(call: (Observation) -> Unit) {
        spans.clear()
        Observation.start("request", observations).also(call).stop()

        val names = spans.associate { it.id() to it.name() }
        assertThat(spans.map { "${it.name()} < ${names[it.parentId()]}" })
            .containsExactly(
                "lock wait sku < request",
                "work < lock hold sku",
                "lock hold sku < request",
                "request < null",
            )
        assertThat(observations.currentObservation).isNull()
    }
}
