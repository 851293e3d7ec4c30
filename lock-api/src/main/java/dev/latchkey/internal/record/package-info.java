/**
 * Locks on a store of records. {@code docs/extending/record-format.md} has the format and the
 * protocol.
 *
 * <p>{@code LockRecord} is one record's content, and {@code Transitions} and {@code Acquire} are
 * the pure functions that change it. A {@code RecordUpdater} applies them to one key with
 * conditional writes. {@code RecordTicket} and {@code RecordLockStore} turn the engine's calls into
 * transitions, with the help of {@code StoreClock} and {@code TokenCounters}. {@code Sweeper}
 * deletes what has expired.
 *
 * <p>All state belongs to the engine's loop, and every future here completes on it. Given the same
 * context and the same answers, the kit makes the same calls at the same times.
 */
@NullMarked
package dev.latchkey.internal.record;

import org.jspecify.annotations.NullMarked;
