/** The stored layout, and the Lua script that does every operation on it. */
@NullMarked
package dev.latchkey.redis.internal.script;

import org.jspecify.annotations.NullMarked;
