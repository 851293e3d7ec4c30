package dev.latchkey.internal.admin;

import dev.latchkey.spi.NamePage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Goes through a store's pages of names, and reads the names as a stream is consumed. */
final class Listing<T> extends Spliterators.AbstractSpliterator<T> {
  /** How many names are read at once: enough to hide latency, too few to crowd out renewals. */
  private static final int READ_AHEAD = 64;

  /** Reads the page at a cursor, or with null, the first. */
  interface Pages {
    NamePage at(@Nullable String cursor);
  }

  private final Pages pages;
  private final Function<List<String>, Stream<T>> read;
  private final Deque<T> ready = new ArrayDeque<>();
  private List<String> unread = List.of();
  private @Nullable String cursor;
  private boolean onLastPage;

  private Listing(Pages pages, Function<List<String>, Stream<T>> read) {
    super(Long.MAX_VALUE, NONNULL);
    this.pages = pages;
    this.read = read;
  }

  /**
   * Returns the stream.
   *
   * @param read reads some names, and leaves out those that are no longer in use
   */
  static <T> Stream<T> of(Pages pages, Function<List<String>, Stream<T>> read) {
    return StreamSupport.stream(new Listing<>(pages, read), false);
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    while (ready.isEmpty()) {
      if (!unread.isEmpty()) {
        readAhead();
      } else if (onLastPage) {
        return false;
      } else {
        turnPage();
      }
    }
    action.accept(ready.remove());
    return true;
  }

  private void turnPage() {
    NamePage page = pages.at(cursor);
    unread = page.names();
    cursor = page.next();
    onLastPage = cursor == null;
  }

  private void readAhead() {
    int count = Math.min(READ_AHEAD, unread.size());
    read.apply(unread.subList(0, count)).forEach(ready::add);
    unread = unread.subList(count, unread.size());
  }
}
