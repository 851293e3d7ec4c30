package dev.latchkey.redis.internal.transport;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.io.IOException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.redisson.client.RedisException;

/** Turns the errors of Redis and Redisson into ones that say what to change. */
public final class RedisErrors {
  private static final Pattern BAD_CREDENTIALS =
      Pattern.compile("WRONGPASS|NOAUTH|invalid password|without any password configured");
  private static final Pattern MISSING_RIGHT =
      Pattern.compile("NOPERM|ACL failure|user executing the script can't");

  /** Redisson appends its channel and the whole command, script and all. */
  private static final Pattern DRIVER_DETAIL = Pattern.compile("(?s)\\.? channel: .*");

  private static final String TLS_ADVICE = "TLS failed; check tlsCa, tlsCert and tlsKey: ";

  private RedisErrors() {}

  /** Returns a {@link StoreRefusedException} if trying again cannot help. */
  public static Throwable translate(Throwable failure) {
    Throwable cause = Failures.unwrap(failure);
    if (cause instanceof StoreRefusedException) {
      return cause;
    }
    String message = describe(cause);
    if (BAD_CREDENTIALS.matcher(message).find()) {
      return new StoreRefusedException("Redis refused the user name or password: " + message, null);
    }
    if (MISSING_RIGHT.matcher(message).find()) {
      return new StoreRefusedException("The Redis user lacks a right: " + message, null);
    }
    if (Failures.find(cause, SSLException.class).isPresent() && !message.contains(TLS_ADVICE)) {
      return new IOException(TLS_ADVICE + message, cause);
    }
    return DRIVER_DETAIL.matcher(Failures.describe(cause)).find()
        ? new RedisException(message)
        : cause;
  }

  /** Says where a right is missing, since a sentinel has users of its own. */
  public static Throwable fromSentinel(Throwable failure) {
    String message = describe(Failures.unwrap(failure));
    return MISSING_RIGHT.matcher(message).find()
        ? new StoreRefusedException(
            "On the sentinels the user needs +sentinel|master +sentinel|get-master-addr-by-name"
                + " +sentinel|sentinels: "
                + message,
            null)
        : failure;
  }

  static LockUnavailableException cannotOpen(String what, Throwable failure) {
    Throwable cause = translate(failure);
    return new LockUnavailableException("Cannot use " + what + ": " + describe(cause), cause);
  }

  public static String describe(Throwable failure) {
    return DRIVER_DETAIL.matcher(Failures.describe(failure)).replaceFirst("");
  }
}
