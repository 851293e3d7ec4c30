/**
 * Locks on MongoDB: {@code mongodb://} and {@code mongodb+srv://} URLs, and {@link
 * dev.latchkey.mongodb.MongoSettings} for the application's own client.
 */
@NullMarked
package dev.latchkey.mongodb;

import org.jspecify.annotations.NullMarked;
