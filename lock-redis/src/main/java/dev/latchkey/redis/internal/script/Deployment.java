package dev.latchkey.redis.internal.script;

/** How the servers are arranged, as far as keys and scripts are concerned. */
public enum Deployment {
  /** One master at a time, with or without Sentinel. */
  SINGLE,
  CLUSTER,
  REDLOCK
}
