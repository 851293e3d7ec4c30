package dev.latchkey.examples.provider;

import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.record.RecordLocks;
import java.net.InetSocketAddress;
import java.sql.DriverManager;
import java.util.Properties;
import java.util.Set;

/** Opens {@code tiny://user:password@host:port/database}. */
public final class TinyProvider implements LockProvider {
  @Override
  public Set<String> schemes() {
    return Set.of("tiny");
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    var login = new Properties();
    url.user().ifPresent(user -> login.put("user", user));
    url.password().ifPresent(password -> login.put("password", password));
    String seconds = String.valueOf(Math.max(1, context.storeTimeout().toSeconds()));
    login.put("connectTimeout", seconds);
    login.put("socketTimeout", seconds);
    // SURVIVES_RESTART depends on this, whatever the server's default is.
    login.put("options", "-c synchronous_commit=on");

    InetSocketAddress server = url.endpoints(5432).get(0);
    String jdbcUrl =
        "jdbc:postgresql://%s:%s/%s"
            .formatted(server.getHostString(), server.getPort(), url.path());
    var store = new TinyStore(() -> DriverManager.getConnection(jdbcUrl, login), context);
    return RecordLocks.open(store, context, url.toString());
  }
}
