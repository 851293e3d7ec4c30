package dev.latchkey.dynamodb;

import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.security.cert.CertificateException;
import java.util.Set;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** Tells the errors that trying again cannot cure from an outage, which throttling is. */
final class Errors {
  private static final Set<String> DENIALS =
      Set.of(
          "AccessDeniedException",
          "InvalidSignatureException",
          "MissingAuthenticationTokenException",
          "UnrecognizedClientException");

  private Errors() {}

  /** Returns whether the service turned down the key or its rights, and so did nothing. */
  static boolean isDenial(AwsServiceException failure) {
    // A signature also fails if the client's clock is wrong. The SDK corrects the next one.
    return DENIALS.contains(code(failure)) && !failure.isClockSkewException();
  }

  /** Returns whether the service answered, and may well take the same request in a moment. */
  static boolean isBrief(SdkException failure) {
    return failure instanceof AwsServiceException answer
        && (answer.isThrottlingException()
            || answer.isClockSkewException()
            || answer.statusCode() >= 500);
  }

  static RuntimeException translate(SdkException failure) {
    boolean refused =
        failure instanceof AwsServiceException answer
            ? isDenial(answer) || code(answer).equals("ValidationException")
            : Failures.find(failure, CertificateException.class).isPresent();
    return refused ? new StoreRefusedException(Failures.describe(failure), failure) : failure;
  }

  private static String code(AwsServiceException failure) {
    AwsErrorDetails details = failure.awsErrorDetails();
    return details == null || details.errorCode() == null ? "" : details.errorCode();
  }
}
