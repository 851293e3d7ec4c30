/** What the command and the actuator endpoint both show an operator. */
@NullMarked
package dev.latchkey.internal.view;

import org.jspecify.annotations.NullMarked;
