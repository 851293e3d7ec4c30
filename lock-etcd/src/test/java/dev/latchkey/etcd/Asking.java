package dev.latchkey.etcd;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Request;

/** A request that a test takes to the store itself, with no engine to wake. */
record Asking(String id, String name, LockMode mode, boolean mayQueue, String description)
    implements Request {
  @Override
  public void wake() {}
}
