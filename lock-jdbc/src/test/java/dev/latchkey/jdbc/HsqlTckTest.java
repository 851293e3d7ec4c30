package dev.latchkey.jdbc;

import dev.latchkey.servers.HsqlServer;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.StoreFixture;

/** Portable SQL on HSQLDB's server. */
class HsqlTckTest extends LockTck {
  @Override
  protected StoreFixture fixture() {
    return Fixtures.portable(new HsqlServer());
  }
}
