/**
 * The life of one request in the store, and the order in which all requests call the store.
 *
 * <p>A request is a {@code PendingRequest} until it is granted, then a {@code Grant}, and a {@code
 * PendingRelease} until it has left the store. Each of their calls takes its turn in the {@code
 * CallScheduler}. All state here belongs to the loop, except where a member says otherwise.
 */
@NullMarked
package dev.latchkey.internal.request;

import org.jspecify.annotations.NullMarked;
