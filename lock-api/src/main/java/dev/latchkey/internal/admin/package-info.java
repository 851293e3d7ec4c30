/** The calls that need no hold: inspection, revocation and claims. */
@NullMarked
package dev.latchkey.internal.admin;

import org.jspecify.annotations.NullMarked;
