/** Where connections come from, and the threads that use them. */
@NullMarked
package dev.latchkey.jdbc.internal.pool;

import org.jspecify.annotations.NullMarked;
