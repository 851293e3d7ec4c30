package dev.latchkey.spi;

import java.util.ServiceLoader;
import java.util.Set;

/** Opens stores from URLs. Found by {@link ServiceLoader}, so it needs a public constructor. */
public interface LockProvider {
  /**
   * Returns the schemes served, in lower case: {@code redis}, {@code jdbc:postgresql}. The scheme
   * {@code jdbc} stands for every JDBC URL that no provider names.
   */
  Set<String> schemes();

  /**
   * Returns the options that this provider reads from URLs of a scheme, as the manual spells them.
   * Any other option that is not common to all stores is refused before {@link #open}, except on a
   * JDBC or MongoDB URL, where it is the driver's.
   */
  default Set<String> options(String scheme) {
    return Set.of();
  }

  /** Opens the store at a URL, under the contract of {@link StoreSettings#open}. */
  LockStore open(StoreUrl url, StoreContext context);
}
