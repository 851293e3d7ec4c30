/** The actuator endpoint. */
@NullMarked
package dev.latchkey.spring.internal.endpoint;

import org.jspecify.annotations.NullMarked;
