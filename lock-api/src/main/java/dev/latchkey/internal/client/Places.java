package dev.latchkey.internal.client;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a stack into a place in the code: the few frames that say most about the application. */
public final class Places {
  private static final String NEAR = "near ";
  private static final String CALLED_BY = " < ";
  private static final int FRAMES = 3;

  /** Latchkey, and what commonly lies between an application and its locks or its slow calls. */
  private static final Pattern LIBRARIES =
      Pattern.compile(
          "(dev\\.latchkey\\.(\\w+\\.)?(internal|spi)|javax?|jakarta|jdk|(com\\.)?sun|kotlinx?|scala"
              + "|org\\.(springframework|apache|hibernate|postgresql|mariadb)"
              + "|com\\.(mysql|zaxxer))\\.");

  private Places() {}

  /** Returns the place of the call that has this stack. It is empty if no frame says anything. */
  public static String of(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .filter(frame -> !LIBRARIES.matcher(frame.getClassName()).lookingAt())
        .filter(frame -> !frame.getClassName().contains("$$Lambda"))
        .limit(FRAMES)
        .map(Places::withoutModule)
        .collect(Collectors.joining(CALLED_BY));
  }

  /** Returns the place of a thread that has gone on since its call. */
  public static String near(StackTraceElement[] stack) {
    String place = of(stack);
    return place.isEmpty() ? place : NEAR + place;
  }

  /** Returns a place as lines of a stack trace. */
  public static Stream<String> lines(String place) {
    String text = place.startsWith(NEAR) ? place : "at " + place;
    return Arrays.stream(text.replace(CALLED_BY, CALLED_BY + "from ").split(CALLED_BY));
  }

  private static String withoutModule(StackTraceElement frame) {
    return new StackTraceElement(
            frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber())
        .toString();
  }
}
