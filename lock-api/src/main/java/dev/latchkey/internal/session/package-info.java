/**
 * The session kit: locks on a store that numbers its writes, keeps a lock's queue as sibling keys
 * that end with their client's session, and leaves each client to work out whose turn it is. A
 * provider implements {@link SessionDriver}, and {@link SessionLockStore} does the rest. Not API.
 *
 * <p>The kit has no thread, timer or randomness of its own. It runs on whichever thread brings it a
 * call of the engine, a reply or a watch event. {@code SessionLock} has the rules that follow.
 */
@NullMarked
package dev.latchkey.internal.session;

import org.jspecify.annotations.NullMarked;
