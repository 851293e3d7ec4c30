/** Runs each firing of a scheduled method on one instance. */
@NullMarked
package dev.latchkey.spring.internal.job;

import org.jspecify.annotations.NullMarked;
