/** The store and the fence on any other database, in portable SQL. */
@NullMarked
package dev.latchkey.jdbc.internal.portable;

import org.jspecify.annotations.NullMarked;
