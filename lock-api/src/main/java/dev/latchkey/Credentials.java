package dev.latchkey;

import org.jspecify.annotations.Nullable;

/**
 * What a client logs in with. {@link #toString()} hides the password.
 *
 * @param user null for the URL's own
 * @param password a password, a key or a token, as the store's page says; null for the URL's own
 */
public record Credentials(@Nullable String user, @Nullable String password) {
  @Override
  public String toString() {
    return "Credentials of " + (user == null ? "the URL's user" : user);
  }
}
