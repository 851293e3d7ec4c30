/**
 * Finds deadlocks in what the store shows: a graph of who waits for whom, and two ways to read it.
 *
 * <p>A thread that has waited for a second adds a {@link dev.latchkey.internal.client.WaitNote} to
 * the description of each of its holds. A cycle of such notes proves nothing, since a description
 * is always old news:
 *
 * <ol>
 *   <li>A holds {@code a} and waits for {@code b}, and its note says so.
 *   <li>A's wait times out. The write that removes the note is slow, or lost.
 *   <li>B, which holds {@code b}, begins to wait for {@code a}, and reads A's note.
 * </ol>
 *
 * <p>The two never waited at the same time, and reading again would show the same. So a cycle
 * counts only once each member has <i>vouched</i> for it: its own client has read the notes of all
 * members, has then checked that the thread still waits and that its holds are all still valid, and
 * has added the cycle's id, a digest of the members' wait ids, to its note. Here A never vouches.
 *
 * <p>Take the moment at which the first member vouched. It had read every member's note, so every
 * wait had begun. The others vouched later, so none had ended, by a grant, a timeout or an
 * interrupt. Each thread had its holds throughout its wait: only the thread itself may release
 * them, and a loss gives the wait a new id. At that moment, then, each was waiting for a lock that
 * another one held. The argument uses no clock, and holds however late writes and reads are. A
 * stale note on a grant that has passed to another local thread is just such a late write.
 *
 * <p>Two facts are known to the store alone: that no hold had been revoked, and that the writer
 * ahead of a reader was in the queue. The first member read them before that moment, and whoever
 * reports reads them again after it. Neither a hold nor a request comes back once it has gone.
 */
@NullMarked
package dev.latchkey.internal.deadlock;

import org.jspecify.annotations.NullMarked;
