package dev.latchkey.azure;

import static com.azure.core.http.HttpMethod.PUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpRequest;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;

/**
 * Azure's own lease on a lock's blob, for one request. The lease's id is made from the request's,
 * so a call can be repeated, and a late one cannot touch a later holder's lease.
 */
final class BlobLease {
  private static final HttpHeaderName ACTION = HttpHeaderName.fromString("x-ms-lease-action");
  private static final HttpHeaderName ID = HttpHeaderName.fromString("x-ms-lease-id");
  private static final HttpHeaderName NEW_ID = HttpHeaderName.fromString("x-ms-proposed-lease-id");
  private static final HttpHeaderName DURATION = HttpHeaderName.fromString("x-ms-lease-duration");
  private static final long SHORTEST_SECONDS = 15;
  private static final long LONGEST_SECONDS = 60;

  /** Paths that Azure refuses or rewrites, perhaps to another container's, and the records. */
  private static final Pattern UNFIT =
      Pattern.compile("[\\p{Cc}\\\\]|^/|//|\\./|[./]$|^" + BlobRecords.FOLDER);

  private static final String[] TAKEN = {
    "LeaseAlreadyPresent", "LeaseIsBreakingAndCannotBeAcquired"
  };
  private static final String[] NOT_OURS = {
    "BlobNotFound",
    "LeaseIdMismatchWithLeaseOperation",
    "LeaseIsBrokenAndCannotBeRenewed",
    "LeaseIsBreakingAndCannotBeChanged",
    "LeaseNotPresentWithLeaseOperation"
  };

  private final Container container;
  private final StoreContext context;
  private final String blob;
  private final String id;
  private final long seconds;

  BlobLease(Container container, StoreContext context, String name, String requestId) {
    this.container = container;
    this.context = context;
    this.blob = context.namespace().isEmpty() ? name : context.namespace() + "/" + name;
    this.id = UUID.nameUUIDFromBytes(requestId.getBytes(UTF_8)).toString();
    long wanted = context.lease().plusMillis(999).toSeconds();
    this.seconds = Math.max(SHORTEST_SECONDS, Math.min(wanted, LONGEST_SECONDS));
  }

  /** Returns whether the lock's name makes a blob's. No other method may be used if not. */
  boolean hasBlobName() {
    return !UNFIT.matcher(blob).find();
  }

  /** Returns until when a call that is made now is sure to keep the lease, if it succeeds. */
  long validUntilNanos() {
    // The 1% is for clocks that run at different speeds.
    return context.nanoTime() + Duration.ofSeconds(seconds).toNanos() / 100 * 99;
  }

  /** Takes or extends the lease, and creates its blob if need be. Gives false if it is taken. */
  CompletionStage<Boolean> acquire() {
    return call(
        () -> {
          HttpRequest request =
              request("acquire").setHeader(NEW_ID, id).setHeader(DURATION, Long.toString(seconds));
          Reply reply = container.send(request);
          if (reply.errorCode().equals("BlobNotFound")) {
            container.createIfAbsent(blob);
            reply = container.send(request);
          }
          return reply.succeeded(TAKEN);
        });
  }

  /** Gives false if the lease was broken, or has had another holder since. */
  CompletionStage<Boolean> renew() {
    return context.bounded(container.call(() -> asHolder("renew")));
  }

  /** Gives false if the request did not have the lease. */
  CompletionStage<Boolean> release() {
    return call(() -> asHolder("release"));
  }

  private boolean asHolder(String action) throws Exception {
    return container.send(request(action).setHeader(ID, id)).succeeded(NOT_OURS);
  }

  private HttpRequest request(String action) {
    return container.request(PUT, blob, "?comp=lease").setHeader(ACTION, action);
  }

  // The dependents call the record kit, and so must be on its thread.
  private CompletionStage<Boolean> call(Callable<Boolean> work) {
    return context.bounded(container.callApart(work));
  }
}
