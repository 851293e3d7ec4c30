package dev.latchkey.zookeeper.internal;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.function.Consumer;
import javax.security.auth.Subject;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.spi.LoginModule;

/** A login module that only hands the driver's subject to the consumer among its options. */
public final class SubjectCapture implements LoginModule {
  /** The name of that option. */
  public static final String OPTION = "consumer";

  /** For JAAS. */
  public SubjectCapture() {}

  @Override
  @SuppressWarnings("unchecked")
  public void initialize(
      Subject subject, CallbackHandler handler, Map<String, ?> shared, Map<String, ?> options) {
    ((Consumer<Subject>) requireNonNull(options.get(OPTION))).accept(subject);
  }

  @Override
  public boolean login() {
    return true;
  }

  @Override
  public boolean commit() {
    return true;
  }

  @Override
  public boolean abort() {
    return false;
  }

  @Override
  public boolean logout() {
    return true;
  }
}
