/** The advice behind {@code @Locked}: keys, transactions and asynchronous results. */
@NullMarked
package dev.latchkey.spring.internal.advice;

import org.jspecify.annotations.NullMarked;
