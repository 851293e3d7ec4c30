package dev.latchkey.internal.admin;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockListener;
import dev.latchkey.LockListener.Miss;
import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.Descriptions;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.internal.events.Events;
import dev.latchkey.internal.time.Backoff;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Names;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.StoredClaim;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;

/**
 * One call for a claim. Failures are retried under one id, so that a lost reply does not lose it.
 */
public final class Claim {
  private static final Duration LONGEST = Duration.ofDays(366);

  /** With the longest id before it, this fits the 64 bytes that MySQL's table has for an id. */
  private static final Pattern NOTE = Pattern.compile("[A-Za-z0-9._:-]{0,28}");

  private final OpenStore store;
  private final Context context;
  private final String name;
  private final Duration keep;
  private final String id;
  private final String description;
  private final long giveUpAt;
  private final Backoff backoff;
  private final CompletableFuture<Boolean> won = new CompletableFuture<>();

  /** Checks the arguments, on the caller's thread. */
  public Claim(OpenStore store, String name, Duration keep, String note) {
    store.ensureNotAdminOnly();
    Names.check(name);
    if (!NOTE.matcher(note).matches()) {
      throw new IllegalArgumentException(
          "A claim's note is up to 28 of A-Z a-z 0-9 . _ : - unlike " + Printable.quote(note));
    }
    if (keep.compareTo(Duration.ofMillis(1)) < 0 || keep.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException("A claim lasts from 1ms to 366 days, not " + keep);
    }
    this.store = store;
    this.context = store.context();
    this.name = name;
    this.keep = keep;
    this.id = context.nextId() + (note.isEmpty() ? "" : DescribedClaim.BEFORE_NOTE + note);
    this.description =
        new Descriptions(context.settings().owner()).of(Thread.currentThread().getName())
            + ("&" + DescribedClaim.KEEP + "=" + keep.toMillis());
    this.giveUpAt = context.nanoTime() + context.storeTimeout().toNanos();
    this.backoff = new Backoff(context.random());
  }

  /** Makes the call, and returns the claim if it won. Blocks for the store timeout at most. */
  public Optional<ClaimInfo> await(Events events) {
    LockSpec spec = LockSpec.single(name, LockMode.EXCLUSIVE, false);
    long start = context.nanoTime();
    try {
      boolean isWon = await();
      events.emit(
          spec,
          context.nanoTime() - start,
          isWon
              ? LockListener::onClaimed
              : (listener, event) -> listener.onNotClaimed(event, Miss.BUSY));
      return isWon
          ? Optional.of(new DescribedClaim(name, StoredClaim.of(id, description)))
          : Optional.empty();
    } catch (LockUnavailableException e) {
      events.emit(
          spec,
          context.nanoTime() - start,
          (listener, event) -> listener.onNotClaimed(event, Miss.UNAVAILABLE));
      throw e;
    }
  }

  private boolean await() {
    try {
      return new BlockingCalls(store).await("claim " + Printable.quote(name), start());
    } finally {
      // No attempt may begin after the caller has been told that the outcome is unknown.
      won.cancel(false);
    }
  }

  /** Starts the call, from any thread. The result ends on the loop. */
  public CompletableFuture<Boolean> start() {
    store.ensureOpen();
    context.loop().execute(this::attempt);
    return won;
  }

  private void attempt() {
    if (won.isDone()) {
      return;
    }
    context
        .ask(() -> take(store.store()))
        .whenComplete(
            (answer, failure) -> {
              if (failure == null) {
                won.complete(answer);
              } else {
                retryAfter(failure);
              }
            });
  }

  private CompletionStage<Boolean> take(LockStore from) {
    return from.claims()
        .map(claims -> claims.take(name, id, keep, description))
        .orElseGet(() -> from.claim(name, id, keep));
  }

  private void retryAfter(Throwable failure) {
    long retryAt = context.nanoTime() + backoff.nextNanos();
    if (retryAt >= giveUpAt
        || store.isClosing()
        || Failures.find(failure, StoreRefusedException.class).isPresent()) {
      won.completeExceptionally(failure);
    } else {
      context.loop().at(retryAt, this::attempt);
    }
  }
}
