/**
 * Locks on Azure Blob Storage: {@code azure-blob://} URLs, and {@link
 * dev.latchkey.azure.AzureBlobSettings} for the application's own client.
 */
@NullMarked
package dev.latchkey.azure;

import org.jspecify.annotations.NullMarked;
