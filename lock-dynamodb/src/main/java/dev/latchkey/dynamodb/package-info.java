/**
 * Locks on Amazon DynamoDB: {@code dynamodb://} URLs, and {@link
 * dev.latchkey.dynamodb.DynamoDbSettings} for the application's own client.
 */
@NullMarked
package dev.latchkey.dynamodb;

import org.jspecify.annotations.NullMarked;
