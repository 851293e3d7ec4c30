/** Lock metrics and traces for Micrometer. */
module dev.latchkey.micrometer {
  requires transitive dev.latchkey;
  requires transitive micrometer.core;
  requires transitive micrometer.observation;
  requires micrometer.commons;

  exports dev.latchkey.micrometer;
}
