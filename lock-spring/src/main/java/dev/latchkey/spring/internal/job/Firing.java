package dev.latchkey.spring.internal.job;

/** One occasion on which this instance's scheduler would run a job. */
interface Firing {
  /** Returns whether, by what the store records, the job should run now. Changes nothing. */
  boolean isDue();

  /** Under the job's lock, records that this instance runs it, unless it is no longer due. */
  boolean take();

  /** Under the job's lock, follows a run, even one that has failed. */
  default void finish() {}
}
