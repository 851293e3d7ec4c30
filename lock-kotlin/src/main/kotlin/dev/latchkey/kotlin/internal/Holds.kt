package dev.latchkey.kotlin.internal

import dev.latchkey.LockHandle
import dev.latchkey.internal.hooks.CallTrace
import dev.latchkey.internal.hooks.Nesting
import kotlin.coroutines.AbstractCoroutineContextElement
import kotlin.coroutines.CoroutineContext
import kotlinx.coroutines.ThreadContextElement

/** The holds around a coroutine. The innermost is the parent of its work in a trace. */
internal class Holds(outer: Holds?, innermost: LockHandle) :
    AbstractCoroutineContextElement(Holds), ThreadContextElement<CallTrace.Scope>, Nesting.Holder {
    companion object Key : CoroutineContext.Key<Holds>

    private val handles: List<LockHandle> = outer?.handles.orEmpty() + innermost
    private val trace = CallTrace.of(innermost)

    override fun handles(): List<LockHandle> = handles

    override fun updateThreadContext(context: CoroutineContext): CallTrace.Scope = trace.enter()

    override fun restoreThreadContext(context: CoroutineContext, oldState: CallTrace.Scope) =
        oldState.close()
}
