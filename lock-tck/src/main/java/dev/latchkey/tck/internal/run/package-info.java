/** What a check runs in: its clients, its threads, its faults and its child JVM. */
@NullMarked
package dev.latchkey.tck.internal.run;

import org.jspecify.annotations.NullMarked;
