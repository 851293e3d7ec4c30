/** What JAAS must be able to load by name. It is no API. */
@NullMarked
package dev.latchkey.zookeeper.internal;

import org.jspecify.annotations.NullMarked;
