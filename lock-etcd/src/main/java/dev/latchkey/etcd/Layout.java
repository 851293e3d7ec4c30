package dev.latchkey.etcd;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.EntryValue;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.SessionDriver;
import dev.latchkey.internal.session.TokenOffset;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.PathNames;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.CmpTarget;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.DeleteOption;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.OptionsUtil;
import io.etcd.jetcd.options.PutOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where things are stored, in version 1 of the layout. No lock's segment starts with {@code %m},
 * since escapes are in upper case.
 *
 * <pre>
 * NAMESPACE/NAME/SLOT            a request
 * NAMESPACE/%meta/token-offset
 * NAMESPACE/%meta/claims/NAME
 * </pre>
 */
final class Layout {
  /** As the start of a range, the first key of all; as its end, past the last. */
  private static final ByteSequence NO_BOUND = ByteSequence.from(new byte[] {0});

  private final String root;

  /** Creates the layout below {@code /path/}, or at the top if the path is empty. */
  Layout(String path, String namespace) {
    String text =
        (path.isEmpty() ? "" : "/" + path + "/") + (namespace.isEmpty() ? "" : namespace + "/");
    this.root = new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  /** A key is held as one character per byte, since another client's need not be UTF-8. */
  static ByteSequence bytes(String key) {
    return ByteSequence.from(key, ISO_8859_1);
  }

  static ByteSequence startOf(String prefix) {
    return prefix.isEmpty() ? NO_BOUND : bytes(prefix);
  }

  static ByteSequence endOf(String prefix) {
    return prefix.isEmpty() ? NO_BOUND : OptionsUtil.prefixEndOf(bytes(prefix));
  }

  static String keyOf(KeyValue stored) {
    return keyOf(stored.getKey());
  }

  static String keyOf(ByteSequence key) {
    return key.toString(ISO_8859_1);
  }

  static QueueEntry entry(KeyValue stored) {
    return new QueueEntry(
        keyOf(stored), stored.getCreateRevision(), EntryValue.mode(stored.getValue().getBytes()));
  }

  /** A key serves many requests in turn, so it is the value that has the request's id. */
  static byte[] value(String id, LockMode mode, String description) {
    return EntryValue.of(mode, id + " " + description);
  }

  /** Another client's key may serve many holds too, and only its revision tells them apart. */
  static Occupant occupant(KeyValue stored) {
    String place = QueueEntry.lastSegmentOf(keyOf(stored)) + "@" + stored.getCreateRevision();
    Occupant found = EntryValue.occupant(stored.getValue().getBytes(), place, place);
    String[] parts = found.description().split(" ", 2);
    return found.isForeign() || parts.length < 2
        ? found
        : Occupant.of(parts[0], found.mode(), parts[1]);
  }

  /** Keeps a queue's own keys. Deeper ones are other locks', of other clients or namespaces. */
  static Stream<KeyValue> inQueue(String queue, List<KeyValue> stored) {
    return stored.stream().filter(each -> QueueEntry.parentOf(keyOf(each)).equals(queue));
  }

  static Op get(String key) {
    return Op.get(bytes(key), GetOption.DEFAULT);
  }

  static Op getQueue(String queue) {
    return Op.get(bytes(queue + "/"), GetOption.builder().isPrefix(true).build());
  }

  static Op getStartOfQueue(String queue, long lastRevision) {
    return Op.get(
        bytes(queue + "/"),
        GetOption.builder().isPrefix(true).withMaxCreateRevision(lastRevision).build());
  }

  /** Reads a queue's newest keys. The reply says whether there are more. */
  static Op getEndOfQueue(String queue, int most) {
    return Op.get(
        bytes(queue + "/"),
        GetOption.builder()
            .isPrefix(true)
            .withSortField(GetOption.SortTarget.CREATE)
            .withSortOrder(GetOption.SortOrder.DESCEND)
            .withLimit(most)
            .build());
  }

  /** Reads a page of the keys in a folder, among which are those of the names with a prefix. */
  static Op getPage(String folder, String prefix, @Nullable String cursor) {
    // The names "." and ".." are not stored as longer names that start with them are.
    String start = folder + (prefix.matches("\\.\\.?") ? "" : PathNames.encodePrefix(prefix));
    return Op.get(
        startOf(requireNonNullElse(cursor, start)),
        GetOption.builder()
            .withRange(endOf(start))
            .withKeysOnly(true)
            .withLimit(SessionDriver.PAGE_SIZE)
            .build());
  }

  static Op put(String key, byte[] value, long lease) {
    return Op.put(
        bytes(key), ByteSequence.from(value), PutOption.builder().withLeaseId(lease).build());
  }

  static Op delete(String key) {
    return Op.delete(bytes(key), DeleteOption.DEFAULT);
  }

  /** Holds if a key was created at a revision, or with 0, if it is absent. */
  static Cmp createdAt(String key, long revision) {
    return new Cmp(bytes(key), Cmp.Op.EQUAL, CmpTarget.createRevision(revision));
  }

  /** Holds if a key was last written at a revision, or with 0, if it is absent. */
  static Cmp modifiedAt(String key, long revision) {
    return new Cmp(bytes(key), Cmp.Op.EQUAL, CmpTarget.modRevision(revision));
  }

  static Cmp exists(String key) {
    return new Cmp(bytes(key), Cmp.Op.GREATER, CmpTarget.createRevision(0));
  }

  String root() {
    return root;
  }

  String queue(String name) {
    return root + PathNames.encode(name);
  }

  /** Returns the name whose request a key is, if it is one. */
  Optional<String> nameOf(String key) {
    String queue = QueueEntry.parentOf(key);
    return queue.startsWith(root)
        ? PathNames.decode(queue.substring(root.length()))
        : Optional.empty();
  }

  /**
   * Returns the key of a request from its full form, which may start with the client's namespace.
   */
  String requestKey(String full) {
    return root
        + QueueEntry.lastSegmentOf(QueueEntry.parentOf(full))
        + "/"
        + QueueEntry.lastSegmentOf(full);
  }

  String tokenOffset() {
    return root + "%meta/token-offset";
  }

  /** Returns a key that is never stored. */
  String nothing() {
    return root + "%meta/nothing";
  }

  String claims() {
    return root + "%meta/claims/";
  }

  String claim(String name) {
    return claims() + PathNames.encode(name);
  }

  static TokenOffset offset(GetResponse found) {
    return found.getKvs().stream()
        .map(
            stored ->
                TokenOffset.parse(
                    stored.getValue().getBytes(), stored.getModRevision(), stored.getModRevision()))
        .findAny()
        .orElse(TokenOffset.ABSENT);
  }
}
