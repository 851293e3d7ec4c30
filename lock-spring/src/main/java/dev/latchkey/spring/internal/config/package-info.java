/** The settings under {@code latchkey}. */
@NullMarked
package dev.latchkey.spring.internal.config;

import org.jspecify.annotations.NullMarked;
