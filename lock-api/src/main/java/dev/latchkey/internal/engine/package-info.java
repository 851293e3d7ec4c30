/**
 * What happens to an acquire call inside the client, on every store alike.
 *
 * <p>One acquire travels through these classes, in this order:
 *
 * <ol>
 *   <li>{@code EngineLock}: the user's call, made by {@code BlockingAcquire} or {@code
 *       AsyncAcquire}.
 *   <li>{@code Acquisition}: the names that the call needs, one after another.
 *   <li>{@code Waiter}: one step's wait, for one name or for any of several, and its deadline.
 *   <li>{@code LocalQueue}: this client's waiters for a name, behind one request in the store.
 *   <li>{@code Hold}: one caller's turn with that request's grant, and its token.
 *   <li>{@code Handle}: what the user gets back. Its {@code HandleCloser} acts on its end.
 * </ol>
 *
 * <p>From the second step on, all state belongs to the client's {@link
 * dev.latchkey.internal.time.Loop}, except where a member says that any thread may use it. User
 * code never runs on the loop.
 */
@NullMarked
package dev.latchkey.internal.engine;

import org.jspecify.annotations.NullMarked;
