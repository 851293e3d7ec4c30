package dev.latchkey.zookeeper;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Request;

/** A request for tests that call a store with no engine in between. */
record Wish(String id, String name, LockMode mode, boolean mayQueue, String description)
    implements Request {
  Wish(int number) {
    this(number, "a");
  }

  Wish(int number, String name) {
    this("0123456789abcdef0123-" + number, name, LockMode.EXCLUSIVE, true, "");
  }

  @Override
  public void wake() {}
}
