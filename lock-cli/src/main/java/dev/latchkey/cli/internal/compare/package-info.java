/** {@code latchkey compare}: the rules and the speed of several stores. */
@NullMarked
package dev.latchkey.cli.internal.compare;

import org.jspecify.annotations.NullMarked;
