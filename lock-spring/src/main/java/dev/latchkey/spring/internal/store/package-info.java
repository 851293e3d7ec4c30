/** Which store the application's client uses, and when it may connect. */
@NullMarked
package dev.latchkey.spring.internal.store;

import org.jspecify.annotations.NullMarked;
