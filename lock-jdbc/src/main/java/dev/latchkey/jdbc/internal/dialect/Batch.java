package dev.latchkey.jdbc.internal.dialect;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Commands for one transaction, sorted by bucket, and the client that sends them. */
public record Batch(String namespace, String clientId, long leaseMicros, List<Command> commands) {
  /**
   * A batch holds its buckets until it commits, so a larger one would keep other clients waiting.
   */
  public static final int MAX_SIZE = 128;

  /** An answer for each command, and the ids of this client's waiters whose turn has come. */
  public record Reply(List<Long> answers, List<String> woken) {
    static Reply parse(String answers, String woken) {
      return new Reply(words(answers).map(Long::valueOf).toList(), words(woken).toList());
    }

    private static Stream<String> words(String text) {
      return text.isEmpty() ? Stream.empty() : Arrays.stream(text.split(" "));
    }
  }
}
