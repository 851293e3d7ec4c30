package dev.latchkey.tck.internal.run;

/** A check's fault did not come about as the check needs it, so the check proves nothing. */
public final class Inconclusive extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Inconclusive(String reason) {
    super(reason);
  }
}
