/** The commands for operators, from {@code latchkey list} to {@code top}. */
@NullMarked
package dev.latchkey.cli.internal.admin;

import org.jspecify.annotations.NullMarked;
