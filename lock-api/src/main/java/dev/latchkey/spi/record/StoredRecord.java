package dev.latchkey.spi.record;

/** A record as a {@link RecordStore} found it. Immutable. */
public final class StoredRecord {
  private final String key;
  private final String version;
  private final String text;

  private StoredRecord(String key, String version, String text) {
    this.key = key;
    this.version = version;
    this.text = text;
  }

  /** A record, whose version and text come from one and the same write. */
  public static StoredRecord of(String key, String version, String text) {
    return new StoredRecord(key, version, text);
  }

  /** Returns the key. */
  public String key() {
    return key;
  }

  /** Returns the version. */
  public String version() {
    return version;
  }

  /** Returns the text. */
  public String text() {
    return text;
  }
}
