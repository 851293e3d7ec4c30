package dev.latchkey.spi;

import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;

/** Reads the errors that stages and drivers wrap in layers. */
public final class Failures {
  /** Ends the walk along a chain of causes that forms a cycle. */
  private static final int MAX_DEPTH = 32;

  private Failures() {}

  /** Returns the error inside the wrappers that stages and futures add. */
  public static Throwable unwrap(Throwable failure) {
    return chain(failure)
        .filter(e -> !(e instanceof CompletionException || e instanceof ExecutionException))
        .findFirst()
        .orElse(failure);
  }

  /** Returns the outermost error of a type in a chain of causes. */
  public static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
    return chain(failure).filter(type::isInstance).map(type::cast).findFirst();
  }

  /** Returns the message of the unwrapped error, with that of its root cause if it says more. */
  public static String describe(Throwable failure) {
    String outer = message(unwrap(failure));
    String root = message(chain(failure).reduce(failure, (error, cause) -> cause));
    return outer.contains(root) ? outer : outer + " (" + root + ")";
  }

  private static Stream<Throwable> chain(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH);
  }

  private static String message(Throwable error) {
    if (error instanceof UnresolvedAddressException) {
      return "unknown host";
    }
    String text = Objects.requireNonNullElse(error.getMessage(), error.getClass().getSimpleName());
    // Its message is often the name alone.
    return error instanceof UnknownHostException ? "unknown host " + text : text;
  }
}
