/** What the Micrometer, Spring and Kotlin modules need from the engine beyond the public API. */
@NullMarked
package dev.latchkey.internal.hooks;

import org.jspecify.annotations.NullMarked;
