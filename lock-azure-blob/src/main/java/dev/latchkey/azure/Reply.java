package dev.latchkey.azure;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreRefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The service's whole answer to one request. */
record Reply(int status, HttpHeaders headers, BinaryData body) {
  private static final HttpHeaderName ERROR_CODE = HttpHeaderName.fromString("x-ms-error-code");

  /** Otherwise the body comes as a stream, in which Java 17 ignores interrupts. */
  private static final Context WHOLE_BODY = new Context("azure-eagerly-read-response", true);

  /** Sends a copy of a request, since the pipeline adds the credentials to what it is given. */
  static Reply to(HttpRequest request, HttpPipeline pipeline) {
    try (HttpResponse response = pipeline.sendSync(request.copy(), WHOLE_BODY)) {
      BinaryData body = response.getBodyAsBinaryData();
      return new Reply(
          response.getStatusCode(),
          response.getHeaders(),
          BinaryData.fromBytes(body == null ? new byte[0] : body.toBytes()));
    }
  }

  Optional<String> header(HttpHeaderName name) {
    return Optional.ofNullable(headers.getValue(name));
  }

  String requiredHeader(HttpHeaderName name) throws IOException {
    return header(name).orElseThrow(() -> new IOException("The reply has no header " + name));
  }

  /** Returns the service's name for the error, or an empty string. */
  String errorCode() {
    return Objects.requireNonNullElse(headers.getValue(ERROR_CODE), "");
  }

  boolean deniesAccess() {
    return status == 401 || status == 403;
  }

  /**
   * Returns true for a success, and false for one of the given errors. A status alone is never
   * taken for one of those: a gateway's 404 does not mean that a blob is absent.
   *
   * @throws StoreRefusedException for an error that will come again
   * @throws IOException for any other, throttling included
   */
  boolean succeeded(String... expectedErrors) throws IOException {
    if (status / 100 == 2) {
      return true;
    }
    if (List.of(expectedErrors).contains(errorCode())) {
      return false;
    }
    boolean isRejected = status >= 400 && status <= 405 && !errorCode().isEmpty();
    if (isRejected || errorCode().startsWith("BlobImmutable")) {
      throw new StoreRefusedException(summary() + advice(), null);
    }
    throw new IOException(summary() + advice());
  }

  String summary() {
    return ("The server answered " + status + " " + Printable.escape(errorCode())).strip();
  }

  private String advice() {
    return switch (errorCode()) {
      case "AuthenticationFailed" ->
          ": the account key is wrong, the SAS is wrong or has expired, or this machine's clock is"
              + " over 15 minutes off";
      case "AuthorizationFailure" ->
          ": the account's network rules or the credentials do not allow the request";
      case "AuthorizationPermissionMismatch" ->
          ": locks need to read, write, delete and list the container's blobs";
      case "BlobImmutableDueToPolicy", "BlobImmutableDueToLegalHold" ->
          ": locks need a container whose blobs may be changed";
      case "ServerBusy" -> ": Azure is throttling requests";
      case "" -> ", with no error code of Blob Storage's";
      default -> "";
    };
  }
}
