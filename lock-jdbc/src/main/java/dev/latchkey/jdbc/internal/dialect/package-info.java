/** The statements and schema of PostgreSQL and of the MySQL family. */
@NullMarked
package dev.latchkey.jdbc.internal.dialect;

import org.jspecify.annotations.NullMarked;
