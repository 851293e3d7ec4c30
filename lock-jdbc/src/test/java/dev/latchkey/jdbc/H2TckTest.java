package dev.latchkey.jdbc;

import dev.latchkey.servers.H2Server;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.StoreFixture;

/** Portable SQL on H2's server. */
class H2TckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    return Fixtures.portable(new H2Server());
  }
}
