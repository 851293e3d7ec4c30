/** The fence guard's statements on each kind of database. */
@NullMarked
package dev.latchkey.jdbc.internal.fence;

import org.jspecify.annotations.NullMarked;
