package dev.latchkey.internal.request;

/** The kinds of store call, most urgent first. */
enum Priority {
  /** Keeps a hold. A late one costs the lock. */
  RENEWAL,
  /** Lets others have a lock, and so shortens the queues that acquires wait in. */
  RELEASE,
  /** Asks for a lock, or for anything else that can wait. */
  ACQUIRE
}
