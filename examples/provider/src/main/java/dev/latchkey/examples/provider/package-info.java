/** The provider {@code tiny://}, which {@code docs/extending/writing-a-provider.md} explains. */
@NullMarked
package dev.latchkey.examples.provider;

import org.jspecify.annotations.NullMarked;
