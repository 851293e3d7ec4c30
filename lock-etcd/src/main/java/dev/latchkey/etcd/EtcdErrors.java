package dev.latchkey.etcd;

import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import io.etcd.jetcd.support.Errors;
import io.grpc.Status;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Tells etcd's failures apart. Most differ only in their text, which is no API, so this is the one
 * class that reads it. It fits etcd 3.4 to 3.6, through jetcd 0.8.6.
 */
final class EtcdErrors {
  /** What etcd says when trying again cannot help, and what to tell the user. */
  private static final Map<String, String> REFUSALS =
      Map.of(
          "authentication failed", "authentication failed; check the user and password",
          "user name is empty", "authentication is required; give a user and a password",
          "authentication is not enabled",
              "authentication is not enabled; give no user or password",
          "permission denied",
              "permission denied; the user needs to read and write the namespace's keys",
          "database space exceeded",
              "the database is full; compact it, defragment it and disarm the alarm",
          "request is too large", "its --max-request-bytes is too small for this request",
          "too many operations", "its --max-txn-ops is below the default of 128");

  /** The TLS alerts by which a server turns a client away, as OpenSSL and the JDK spell them. */
  private static final Pattern CERTIFICATE_ALERT =
      Pattern.compile("bad_certificate|certificate_required|unknown_ca", Pattern.CASE_INSENSITIVE);

  private EtcdErrors() {}

  static boolean isLeaseGone(Throwable failure) {
    return Failures.describe(failure).contains("requested lease not found");
  }

  /** The answer of 3.2 to a transaction that has an operation of a later version. */
  static boolean isUnknownOperation(Throwable failure) {
    return Failures.describe(failure).contains("etcdserver: key not found");
  }

  /** Before 3.6 this comes as UNAVAILABLE, and since then as FAILED_PRECONDITION. */
  static boolean isFromLearner(Status status) {
    return String.valueOf(status.getDescription()).contains("not supported for learner");
  }

  static boolean isLoginStale(Throwable failure) {
    return Errors.isAlwaysSafeToRetry(Status.fromThrowable(failure));
  }

  static Optional<Throwable> asRefusal(Throwable failure) {
    String text = Failures.describe(failure);
    if (Failures.find(failure, CertificateException.class).isPresent()) {
      return Optional.of(
          new StoreRefusedException(
              "etcd's certificate is not trusted; check tlsCa and the host name", failure));
    }
    if (CERTIFICATE_ALERT.matcher(text).find()) {
      return Optional.of(
          new StoreRefusedException(
              "etcd demands a client certificate that it trusts; check tlsCert and tlsKey",
              failure));
    }
    return REFUSALS.entrySet().stream()
        .filter(
            refusal ->
                text.contains("etcdserver: " + refusal.getKey())
                    || text.contains("mvcc: " + refusal.getKey()))
        .findAny()
        .map(refusal -> new StoreRefusedException("etcd refused: " + refusal.getValue(), failure));
  }
}
