/** What a client tells user code, and the threads on which it does so. */
@NullMarked
package dev.latchkey.internal.events;

import org.jspecify.annotations.NullMarked;
