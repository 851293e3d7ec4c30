/** Locks on SQL databases, and two tools for the caller's own transaction. */
@NullMarked
package dev.latchkey.jdbc;

import org.jspecify.annotations.NullMarked;
