/** {@code latchkey demo}: buyers in several processes race for stock. */
@NullMarked
package dev.latchkey.cli.internal.demo;

import org.jspecify.annotations.NullMarked;
