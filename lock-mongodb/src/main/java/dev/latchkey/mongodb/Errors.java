package dev.latchkey.mongodb;

import com.mongodb.MongoIncompatibleDriverException;
import com.mongodb.MongoServerException;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.security.cert.CertificateException;
import java.util.Set;
import java.util.concurrent.CompletionException;

/** Tells the errors that trying again cannot cure from an outage. */
final class Errors {
  /** Unauthorized, AuthenticationFailed, MechanismUnavailable, and Atlas's one code for these. */
  private static final Set<Integer> DENIALS = Set.of(13, 18, 334, 8000);

  private Errors() {}

  /** Returns whether the server turned down the login or the user's rights, and so did nothing. */
  static boolean isDenial(Throwable failure) {
    return Failures.find(failure, MongoServerException.class)
        .filter(answer -> DENIALS.contains(answer.getCode()))
        .isPresent();
  }

  static RuntimeException translate(Throwable failure) {
    boolean refused =
        isDenial(failure)
            || failure instanceof MongoIncompatibleDriverException
            || Failures.find(failure, CertificateException.class).isPresent();
    return refused
        ? new StoreRefusedException(Failures.describe(failure), failure)
        : new CompletionException(failure);
  }
}
