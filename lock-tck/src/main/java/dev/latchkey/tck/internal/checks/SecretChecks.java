package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;
import static dev.latchkey.tck.internal.run.Phase.IDLE;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Trial;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Rule 7.5. A made-up password never reaches the store, where it might lock an account. */
final class SecretChecks {
  private static final String MADE_UP = "made-up-s3cret";

  static final List<Check> ALL =
      List.of(
          check(
              Rule.SECRETS,
              'a',
              BUSY,
              "refused settings show no password",
              trial -> expectNoPassword(trial, SecretChecks::badSettings)),
          check(
                  Rule.SECRETS,
                  'b',
                  IDLE,
                  "a failure to connect shows no password",
                  trial -> expectNoPassword(trial, SecretChecks::unreachable))
              .needing(Capability.PROXY));

  /** Does something that might show a password, and returns the objects and errors to search. */
  private interface Exposure {
    List<Object> provoke(Trial trial);
  }

  private SecretChecks() {}

  private static List<Object> badSettings(Trial trial) {
    String url = trial.fixture().url();
    String badUrl = url + (url.contains("?") ? "&" : "?") + "passwordFile=/no/such/file&lease=soon";
    Locks.Builder builder = Locks.builder().url(url).credentials("kit", MADE_UP);
    Exception refusal =
        trial.expectThrown(
            IllegalArgumentException.class,
            "A bad option",
            () -> trial.open(Locks.builder().url(badUrl).credentials("kit", MADE_UP)));
    return List.of(builder, refusal, StoreUrl.parse(url).withCredentials("kit", MADE_UP));
  }

  private static List<Object> unreachable(Trial trial) {
    FaultProxy proxy = trial.proxy();
    proxy.cut();
    Locks.Builder builder =
        trial
            .setup()
            .builder(proxy.url())
            .storeTimeout(Trial.SHORT_TIMEOUT)
            .credentials("kit", MADE_UP);
    Exception failure =
        trial.expectThrown(LockUnavailableException.class, "Connecting", () -> trial.open(builder));
    proxy.close();
    return List.of(failure);
  }

  private static void expectNoPassword(Trial trial, Exposure exposure) throws Exception {
    var shown = new Transcript();
    Logger root = Logger.getLogger("");
    root.addHandler(shown);
    try {
      exposure.provoke(trial).forEach(shown::add);
      DistributedLock lock = trial.a().lock(trial.name());
      List.of(trial.a(), trial.a().admin(), lock, trial.hold(lock)).forEach(shown::add);
    } finally {
      root.removeHandler(shown);
    }
    trial.expect(!shown.contains(MADE_UP), "The password given to the builder was shown");
    for (String password : trial.setup().passwords()) {
      // A password such as "latchkey" or "redis" is in every stack trace for other reasons.
      boolean plainWord = password.matches("[a-z]*") || password.length() < 8;
      trial.expect(plainWord || !shown.contains(password), "The password in the URL was shown");
    }
  }

  /** Collects texts, stack traces and what is logged through the JDK. */
  private static final class Transcript extends Handler {
    private final StringWriter text = new StringWriter();

    void add(Object shown) {
      if (shown instanceof Throwable error) {
        error.printStackTrace(new PrintWriter(text));
      } else {
        text.write(shown.toString());
      }
    }

    boolean contains(String secret) {
      return text.toString().contains(secret);
    }

    @Override
    public void publish(LogRecord logged) {
      add(new SimpleFormatter().format(logged));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
