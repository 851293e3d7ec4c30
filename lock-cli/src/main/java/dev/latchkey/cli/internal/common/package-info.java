/** What all commands share: the store, exit codes, errors and child processes. */
@NullMarked
package dev.latchkey.cli.internal.common;

import org.jspecify.annotations.NullMarked;
