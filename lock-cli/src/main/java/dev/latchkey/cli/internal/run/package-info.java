/** {@code latchkey run}: a command under a lock. */
@NullMarked
package dev.latchkey.cli.internal.run;

import org.jspecify.annotations.NullMarked;
