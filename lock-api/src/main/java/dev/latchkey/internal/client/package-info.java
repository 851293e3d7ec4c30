/** What every part of one client knows: its settings, its clock, its ids and its open store. */
@NullMarked
package dev.latchkey.internal.client;

import org.jspecify.annotations.NullMarked;
