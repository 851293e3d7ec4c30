/** The provider {@code tiny://}, which {@code docs/writing-a-provider.md} explains. */
@NullMarked
package dev.latchkey.examples.provider;

import org.jspecify.annotations.NullMarked;
