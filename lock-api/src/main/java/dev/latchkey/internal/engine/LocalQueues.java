package dev.latchkey.internal.engine;

import dev.latchkey.internal.client.Descriptions;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.request.Requests;
import java.util.HashMap;
import java.util.Map;

/** A client's local queues, and what they share. */
final class LocalQueues {
  private final Requests requests;
  private final Descriptions descriptions;

  /** The queues of non-fair locks, which all local waiters for a name share. */
  private final Map<String, LocalQueue> shared = new HashMap<>();

  LocalQueues(Requests requests, Descriptions descriptions) {
    this.requests = requests;
    this.descriptions = descriptions;
  }

  /** Returns the queue in which to wait for one of a lock's names. */
  LocalQueue of(LockSpec spec, String name) {
    return spec.fair()
        ? new LocalQueue(this, name, spec.mode())
        : shared.computeIfAbsent(name, key -> new LocalQueue(this, key, spec.mode()));
  }

  void remove(LocalQueue finished) {
    shared.remove(finished.name(), finished);
  }

  Requests requests() {
    return requests;
  }

  Descriptions descriptions() {
    return descriptions;
  }
}
