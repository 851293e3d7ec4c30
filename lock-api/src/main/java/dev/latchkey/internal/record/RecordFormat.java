package dev.latchkey.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LockMode;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.StoredRecord;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Version 1 of a record's text: a line for the header, and one for each entry. */
final class RecordFormat {
  private static final String MARK = "latchkey-1";

  /** Covers the longest name and the longest version, with every byte escaped. */
  private static final int MAX_HEADER_BYTES = 2_100;

  /** Covers an entry's mode, separators and numbers, so that no grant or renewal can overflow. */
  private static final int MAX_ENTRY_OVERHEAD = 56;

  private RecordFormat() {}

  static boolean fits(LockRecord record, int maxBytes) {
    long bytes = MAX_HEADER_BYTES;
    for (Entry entry : record.entries()) {
      bytes += MAX_ENTRY_OVERHEAD + entry.id().length() + entry.description().length();
    }
    return bytes <= maxBytes;
  }

  static String encode(LockRecord record) {
    StringBuilder text = new StringBuilder(256).append(MARK);
    text.append(' ').append(URLEncoder.encode(record.name(), UTF_8));
    text.append(' ').append(URLEncoder.encode(record.origin(), UTF_8));
    text.append(' ').append(record.floor());
    text.append(' ').append(record.ceiling());
    text.append(' ').append(record.keepUntil()).append('\n');
    for (Entry entry : record.entries()) {
      text.append(entry.id());
      text.append(' ').append(entry.mode() == LockMode.SHARED ? 'S' : 'X');
      text.append(' ').append(entry.token());
      text.append(' ').append(entry.deadline());
      text.append(' ').append(entry.leaseMillis());
      text.append(' ').append(entry.description()).append('\n');
    }
    return text.toString();
  }

  /**
   * Reads a record.
   *
   * @throws StoreRefusedException if it is damaged, or in another format
   */
  static LockRecord decode(StoredRecord stored) {
    try {
      String[] lines = stored.text().split("\n", -1);
      if (!stored.text().startsWith(MARK + " ") || !stored.text().endsWith("\n")) {
        throw new IllegalArgumentException("It must start with " + MARK + " and end a line");
      }
      String[] header = fields(lines[0]);
      List<Entry> entries = new ArrayList<>(lines.length);
      for (int i = 1; i < lines.length - 1; i++) {
        entries.add(entry(fields(lines[i])));
      }
      return new LockRecord(
              URLDecoder.decode(header[1], UTF_8),
              URLDecoder.decode(header[2], UTF_8),
              Long.parseLong(header[3]),
              Long.parseLong(header[4]),
              Long.parseLong(header[5]),
              entries)
          .storedAs(stored.version());
    } catch (IllegalArgumentException e) {
      throw new StoreRefusedException(
          "The record "
              + stored.key()
              + " is damaged, or was written by another program or a later Latchkey",
          e);
    }
  }

  /** Reads a record of a listing, where one that cannot be read must not hide the others. */
  static Optional<LockRecord> decodeIfReadable(StoredRecord stored) {
    try {
      return Optional.of(decode(stored));
    } catch (StoreRefusedException e) {
      return Optional.empty();
    }
  }

  /** Returns the names on a page that have entries, and start with a prefix. */
  static NamePage namesInUse(RecordPage page, String prefix) {
    return NamePage.of(
        page.records().stream()
            .flatMap(stored -> decodeIfReadable(stored).stream())
            .filter(record -> !record.entries().isEmpty())
            .map(LockRecord::name)
            .filter(name -> name.startsWith(prefix))
            .toList(),
        page.next());
  }

  private static Entry entry(String[] fields) {
    LockMode mode =
        switch (fields[1]) {
          case "S" -> LockMode.SHARED;
          case "X" -> LockMode.EXCLUSIVE;
          default -> throw new IllegalArgumentException("A mode must be S or X");
        };
    return new Entry(
        fields[0],
        mode,
        Long.parseLong(fields[2]),
        Long.parseLong(fields[3]),
        Long.parseLong(fields[4]),
        fields[5]);
  }

  private static String[] fields(String line) {
    String[] fields = line.split(" ", 6);
    if (fields.length < 6) {
      throw new IllegalArgumentException("A line must have six fields");
    }
    return fields;
  }
}
