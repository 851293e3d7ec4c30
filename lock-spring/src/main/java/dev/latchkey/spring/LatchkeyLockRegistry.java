package dev.latchkey.spring;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.spring.internal.advice.LockNames;
import org.springframework.integration.support.locks.LockRegistry;

/** Spring Integration's registry over a client. The lock of a key is that of its text. */
public final class LatchkeyLockRegistry implements LockRegistry {
  private final LockClient client;

  /** Creates a registry. It keeps nothing per key, so there is nothing to expire. */
  public LatchkeyLockRegistry(LockClient client) {
    this.client = client;
  }

  @Override
  public DistributedLock obtain(Object key) {
    return client.lock(LockNames.text(key));
  }
}
