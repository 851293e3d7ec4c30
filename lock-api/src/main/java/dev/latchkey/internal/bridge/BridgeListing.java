package dev.latchkey.internal.bridge;

import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.NamePage;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The pages of the old store, and then those of the new one without the names that both have.
 *
 * @param isInOlder asks the old store whether it has a name
 */
record BridgeListing(
    Context context,
    Pages older,
    Pages newer,
    Function<String, CompletionStage<Boolean>> isInOlder) {
  // A cursor starts with the store that it is in.
  private static final String IN_OLDER = "o";
  private static final String IN_NEWER = "n";

  /** One store's listing. */
  interface Pages {
    CompletionStage<NamePage> list(String prefix, @Nullable String cursor);
  }

  CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    String inner = cursor == null || cursor.length() == 1 ? null : cursor.substring(2);
    if (cursor == null || cursor.startsWith(IN_OLDER)) {
      return older
          .list(prefix, inner)
          .thenApply(
              page ->
                  NamePage.of(
                      page.names(), page.next() == null ? IN_NEWER : IN_OLDER + ":" + page.next()));
    }
    return context
        .ask(() -> newer.list(prefix, inner))
        .thenCompose(
            page ->
                absentFromOlder(page.names())
                    .thenApply(
                        names ->
                            NamePage.of(
                                names, page.next() == null ? null : IN_NEWER + ":" + page.next())));
  }

  private CompletionStage<List<String>> absentFromOlder(List<String> names) {
    return Stages.all(names.stream().map(name -> context.ask(() -> isInOlder.apply(name))))
        .thenApply(
            found ->
                IntStream.range(0, names.size())
                    .filter(i -> !found.get(i))
                    .mapToObj(names::get)
                    .toList());
  }
}
