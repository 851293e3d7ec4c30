/**
 * The record kit: locks on any store that can read, write on a condition and list. A provider
 * implements {@link dev.latchkey.spi.record.RecordStore} and hands it to {@link
 * dev.latchkey.spi.record.RecordLocks}.
 */
@NullMarked
package dev.latchkey.spi.record;

import org.jspecify.annotations.NullMarked;
