/** The store on PostgreSQL and the MySQL family, whose queue is in stored procedures. */
@NullMarked
package dev.latchkey.jdbc.internal.store;

import org.jspecify.annotations.NullMarked;
