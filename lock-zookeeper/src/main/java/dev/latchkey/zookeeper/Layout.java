package dev.latchkey.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.EntryValue;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.TokenOffset;
import dev.latchkey.spi.PathNames;
import dev.latchkey.spi.Request;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.CreateOptions;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.OpResult.GetDataResult;
import org.apache.zookeeper.common.PathUtils;
import org.apache.zookeeper.data.ACL;

/**
 * Where things are stored, in version 1 of the layout. No lock's segment starts with {@code %c} or
 * {@code %t}, since escapes are in upper case.
 *
 * <pre>
 * /NAMESPACE/NAME/ID-write-lock-SEQUENCE   a request; ID-read-lock-SEQUENCE if it is shared
 * /NAMESPACE/%token-offset
 * /NAMESPACE/%claims/BUCKET/NAME/ID
 * /NAMESPACE/%clock                        only ever inside one transaction
 * </pre>
 */
final class Layout {
  /** Curator orders a queue by the text after the last {@code lock-}. */
  private static final Pattern REQUEST =
      Pattern.compile(
          "(?:(?<id>[0-9a-f]{20}-[0-9a-z]+)-(?<mode>read|write)-|.*)lock-(?<sequence>-?\\d{1,10})");

  /** A server drops the connection of a request over 1 MB. This leaves room for framing. */
  private static final int MAX_TRANSACTION_BYTES = 1_000_000;

  /** More would save little, and one failure rolls back all of them. */
  private static final int MAX_WRITES = 128;

  /** The two nodes that a request may create, with the longest name and description. */
  private static final int MAX_WRITE_BYTES = 5_600;

  /** Keeps a read of 18 nodes, the most in one request, under 1 MB too. */
  private static final int MAX_ROOT_BYTES = 32_768;

  /** What a log record adds to the path of a request: its length and its sequence number. */
  private static final int LENGTH_AND_SEQUENCE_BYTES = 4 + 10;

  private final String chroot;
  private final String prefix;
  private final List<ACL> acl;
  private final int rootBytes;
  private final int maxWrites;

  /**
   * Creates the layout.
   *
   * @param driverChroot what the driver itself puts before each path
   */
  Layout(String driverChroot, String chroot, String namespace, List<ACL> acl) {
    this.chroot = chroot.isEmpty() ? "" : "/" + chroot;
    this.prefix =
        namespace.isEmpty() ? this.chroot : this.chroot + "/" + PathNames.encode(namespace);
    this.acl = acl;
    try {
      PathUtils.validatePath(root());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The chroot is no ZooKeeper path: it has an empty or dotted part, or a control character");
    }
    this.rootBytes = bytesOf(driverChroot + prefix);
    int bytesPerNode = rootBytes + acl.stream().mapToInt(Layout::bytesOf).sum();
    if (bytesPerNode > MAX_ROOT_BYTES) {
      throw new IllegalArgumentException(
          "The chroot, the namespace and the ACL together take more than 32,768 bytes");
    }
    this.maxWrites =
        Math.min(MAX_WRITES, MAX_TRANSACTION_BYTES / (MAX_WRITE_BYTES + 2 * bytesPerNode));
  }

  /** Returns the entries among the children of a queue, with the modes that they joined in. */
  static List<QueueEntry> entries(String queue, List<String> children) {
    return children.stream().flatMap(child -> entry(queue, child).stream()).toList();
  }

  static Optional<QueueEntry> entry(String queue, String child) {
    Matcher request = REQUEST.matcher(child);
    if (!request.matches()) {
      return Optional.empty();
    }
    LockMode mode = "read".equals(request.group("mode")) ? LockMode.SHARED : LockMode.EXCLUSIVE;
    return Optional.of(
        new QueueEntry(queue + "/" + child, Long.parseLong(request.group("sequence")), mode));
  }

  /** Returns the id of the request that made an entry, or the node's name if it is foreign. */
  static String idOf(QueueEntry entry) {
    String child = QueueEntry.lastSegmentOf(entry.key());
    Matcher request = REQUEST.matcher(child);
    return request.matches() ? requireNonNullElse(request.group("id"), child) : child;
  }

  String root() {
    return prefix.isEmpty() ? "/" : prefix;
  }

  String queue(String name) {
    return prefix + "/" + PathNames.encode(name);
  }

  String tokenOffset() {
    return prefix + "/%token-offset";
  }

  String clock() {
    return prefix + "/%clock";
  }

  String claims() {
    return prefix + "/%claims";
  }

  /** Buckets keep each listing of claims short. */
  String claim(String name) {
    CRC32 hash = new CRC32();
    hash.update(name.getBytes(UTF_8));
    return claims()
        + "/"
        + HexFormat.of().toHexDigits((byte) hash.getValue())
        + "/"
        + PathNames.encode(name);
  }

  /** Returns how many requests' writes fit in one transaction, whatever their names. */
  int maxWrites() {
    return maxWrites;
  }

  /** Returns what a request's node adds to the log record that ends its session. */
  int recordBytes(String queue, Request request) {
    int asciiBelowRoot = requestPath(queue, request).length() - prefix.length();
    return rootBytes + asciiBelowRoot + LENGTH_AND_SEQUENCE_BYTES;
  }

  Op createRequest(String queue, Request request) {
    return create(
        requestPath(queue, request),
        EntryValue.of(request.mode(), request.description()),
        CreateMode.EPHEMERAL_SEQUENTIAL);
  }

  /** Returns the creation of a node that holds others. Those below the chroot go when empty. */
  Op createFolder(String path) {
    CreateMode mode =
        path.length() > chroot.length() ? CreateMode.CONTAINER : CreateMode.PERSISTENT;
    return create(path, new byte[0], mode);
  }

  Op create(String path, byte[] data, CreateMode mode) {
    return Op.create(path, data, CreateOptions.newBuilder(acl, mode).build());
  }

  private static String requestPath(String queue, Request request) {
    String mode = request.mode() == LockMode.SHARED ? "read" : "write";
    return queue + "/" + request.id() + "-" + mode + "-lock-";
  }

  private static int bytesOf(ACL entry) {
    return 3 * Integer.BYTES + bytesOf(entry.getId().getScheme() + entry.getId().getId());
  }

  private static int bytesOf(String text) {
    return text.getBytes(UTF_8).length;
  }

  static long offsetIn(OpResult read) {
    return offset(ZooKeeperCommands.asNode(read)).value();
  }

  static TokenOffset offset(Optional<GetDataResult> found) {
    return found
        .map(
            node ->
                TokenOffset.parse(
                    ZooKeeperCommands.dataOf(node),
                    node.getStat().getVersion(),
                    node.getStat().getMzxid()))
        .orElse(TokenOffset.ABSENT);
  }
}
