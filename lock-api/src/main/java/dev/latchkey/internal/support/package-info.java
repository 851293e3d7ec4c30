/** Plumbing that any provider in this project may need. Not API. */
@NullMarked
package dev.latchkey.internal.support;

import org.jspecify.annotations.NullMarked;
