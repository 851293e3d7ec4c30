package dev.latchkey.kotlin.internal

import dev.latchkey.LockHandle
import dev.latchkey.internal.hooks.CallTrace
import kotlin.coroutines.CoroutineContext
import kotlin.coroutines.EmptyCoroutineContext
import kotlinx.coroutines.reactor.ReactorContext
import reactor.util.context.Context

/** Under WebFlux, a coroutine's trace is in its Reactor context. Reactor is optional. */
internal object ReactorBridge {
    private val present =
        runCatching { Class.forName("kotlinx.coroutines.reactor.ReactorContext") }.isSuccess

    fun lookUp(caller: CoroutineContext, key: Any?): Any? =
        if (present && key != null) WithReactor.lookUp(caller, key) else null

    /** Returns what makes the hold the parent of the publishers that the block awaits. */
    fun inside(caller: CoroutineContext, held: LockHandle): CoroutineContext {
        val entries = CallTrace.of(held).context()
        return if (present && entries.isNotEmpty()) WithReactor.extend(caller, entries)
        else EmptyCoroutineContext
    }

    // A class of its own, since verifying its methods loads Reactor's types.
    private object WithReactor {
        fun lookUp(caller: CoroutineContext, key: Any): Any? =
            caller[ReactorContext]?.context?.getOrEmpty<Any>(key)?.orElse(null)

        fun extend(caller: CoroutineContext, entries: Map<Any, Any>): CoroutineContext =
            ReactorContext((caller[ReactorContext]?.context ?: Context.empty()).putAllMap(entries))
    }
}
