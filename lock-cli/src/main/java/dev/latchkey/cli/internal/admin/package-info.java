/** {@code latchkey list}, {@code inspect} and {@code revoke}. */
@NullMarked
package dev.latchkey.cli.internal.admin;

import org.jspecify.annotations.NullMarked;
