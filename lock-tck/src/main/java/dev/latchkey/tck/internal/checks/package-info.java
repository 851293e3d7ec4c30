/** The checks, grouped by the rules that they test. */
@NullMarked
package dev.latchkey.tck.internal.checks;

import org.jspecify.annotations.NullMarked;
