package dev.latchkey.spring;

import dev.latchkey.servers.MySqlServer;

/** A real MariaDB, shared by the tests until their JVM ends. */
final class MariaDb {
  static final MySqlServer SERVER = new MySqlServer().start();

  private MariaDb() {}
}
