package dev.latchkey.azure;

import static com.azure.core.http.HttpHeaderName.CACHE_CONTROL;
import static com.azure.core.http.HttpHeaderName.DATE;
import static com.azure.core.http.HttpHeaderName.ETAG;
import static com.azure.core.http.HttpHeaderName.IF_MATCH;
import static com.azure.core.http.HttpHeaderName.IF_NONE_MATCH;
import static com.azure.core.http.HttpMethod.DELETE;
import static com.azure.core.http.HttpMethod.GET;
import static com.azure.core.http.HttpMethod.HEAD;
import static com.azure.core.http.HttpMethod.PUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpRequest;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import javax.xml.parsers.DocumentBuilderFactory;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/**
 * A blob for each record, with its ETag as the version.
 *
 * <p>A short text is kept in the blob's metadata. That costs a twelfth as much to write as the
 * content, and comes with a listing. Only a blob without that metadata has the text as its content.
 */
final class BlobRecords implements RecordStore {
  static final String FOLDER = "latchkey-records/";

  private static final String CLOCK = FOLDER + "clock";
  private static final String METADATA = "latchkey";
  private static final HttpHeaderName TEXT = HttpHeaderName.fromString("x-ms-meta-" + METADATA);
  private static final HttpHeaderName SNAPSHOTS =
      HttpHeaderName.fromString("x-ms-delete-snapshots");

  /** Azure takes 8 KB of metadata, but some proxies take only 4 KB of headers. */
  private static final int MAX_METADATA_LENGTH = 3_000;

  private final Container container;
  private final RecordTraits traits;

  BlobRecords(Container container, RecordTraits traits) {
    this.container = container;
    this.traits = traits;
  }

  @Override
  public CompletionStage<?> prepare() {
    return container.firstCall(this::askTime);
  }

  @Override
  public CompletionStage<Optional<StoredRecord>> read(String key) {
    return container.call(() -> get(key));
  }

  @Override
  public CompletionStage<Optional<String>> write(
      String key, @Nullable String expected, String text) {
    return container.call(
        () -> {
          Reply reply = container.send(onCondition(put(key, expected == null, text), expected));
          return reply.succeeded("ConditionNotMet", "BlobAlreadyExists", "BlobNotFound")
              ? Optional.of(version(reply.requiredHeader(ETAG)))
              : Optional.empty();
        });
  }

  @Override
  public CompletionStage<Boolean> delete(String key, String expected) {
    return container.call(
        () -> {
          // A snapshot that some tool has taken would otherwise forbid every deletion.
          HttpRequest request =
              container.request(DELETE, FOLDER + key, "").setHeader(SNAPSHOTS, "include");
          Reply reply = container.send(onCondition(request, expected));
          return reply.succeeded("ConditionNotMet", "BlobNotFound");
        });
  }

  @Override
  public CompletionStage<RecordPage> list(String prefix, @Nullable String cursor) {
    String query =
        "?restype=container&comp=list&include=metadata&maxresults=100&prefix="
            + Container.escape(FOLDER + prefix)
            + (cursor == null ? "" : "&marker=" + Container.escape(cursor));
    return container.call(() -> page(container.send(uncached(container.request(GET, query)))));
  }

  @Override
  public CompletionStage<Instant> time() {
    return container.call(this::askTime);
  }

  @Override
  public RecordTraits traits() {
    return traits;
  }

  @Override
  public void close() {
    container.close();
  }

  // A missing blob would tell the time too, and count as an error in Azure's metrics every second.
  private Instant askTime() throws Exception {
    Reply reply = container.send(uncached(container.request(HEAD, CLOCK, "")));
    if (!reply.succeeded("BlobNotFound") && !container.isAdminOnly()) {
      reply = container.createIfAbsent(CLOCK);
    }
    return RFC_1123_DATE_TIME.parse(reply.requiredHeader(DATE), Instant::from);
  }

  private Optional<StoredRecord> get(String key) throws Exception {
    Reply reply = container.send(uncached(container.request(GET, FOLDER + key, "")));
    if (!reply.succeeded("BlobNotFound")) {
      return Optional.empty();
    }
    String text = reply.header(TEXT).map(BlobRecords::decode).orElseGet(reply.body()::toString);
    return Optional.of(StoredRecord.of(key, version(reply.requiredHeader(ETAG)), text));
  }

  private HttpRequest put(String key, boolean isNew, String text) {
    String blob = FOLDER + key;
    String encoded = URLEncoder.encode(text, UTF_8);
    if (encoded.length() > MAX_METADATA_LENGTH) {
      return container.putBlob(blob).setBody(text);
    }
    return (isNew ? container.putBlob(blob) : container.request(PUT, blob, "?comp=metadata"))
        .setHeader(TEXT, encoded);
  }

  private RecordPage page(Reply reply) throws Exception {
    reply.succeeded();
    DocumentBuilderFactory parsers = DocumentBuilderFactory.newDefaultInstance();
    parsers.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
    Element listing =
        parsers.newDocumentBuilder().parse(reply.body().toStream()).getDocumentElement();
    NodeList blobs = listing.getElementsByTagName("Blob");
    List<StoredRecord> records = new ArrayList<>();
    for (int i = 0; i < blobs.getLength(); i++) {
      Element blob = (Element) blobs.item(i);
      String key = child(blob, "Name").substring(FOLDER.length());
      String encoded = child(blob, METADATA);
      if (encoded.isEmpty()) {
        get(key).ifPresent(records::add);
      } else {
        records.add(StoredRecord.of(key, version(child(blob, "Etag")), decode(encoded)));
      }
    }
    String next = child(listing, "NextMarker");
    return RecordPage.of(records, next.isEmpty() ? null : next);
  }

  private static String child(Element parent, String name) {
    NodeList found = parent.getElementsByTagName(name);
    return found.getLength() == 0 ? "" : found.item(0).getTextContent();
  }

  private static HttpRequest onCondition(HttpRequest request, @Nullable String expected) {
    return expected == null
        ? request.setHeader(IF_NONE_MATCH, "*")
        : request.setHeader(IF_MATCH, '"' + expected + '"');
  }

  private static HttpRequest uncached(HttpRequest request) {
    return request.setHeader(CACHE_CONTROL, "no-cache");
  }

  /** A header has the ETag in quotes. A listing, and the SDK's own pipeline, leave them out. */
  private static String version(String etag) {
    return etag.replace("\"", "");
  }

  private static String decode(String metadata) {
    return URLDecoder.decode(metadata, UTF_8);
  }
}
