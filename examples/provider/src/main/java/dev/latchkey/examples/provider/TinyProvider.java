package dev.latchkey.examples.provider;

import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.record.RecordLocks;
import java.net.InetSocketAddress;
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
    String address = server.getHostString() + ":" + server.getPort();
    var database = new Database("jdbc:postgresql://" + address + "/" + url.path(), login, context);
    return RecordLocks.open(new TinyStore(database), context, url.toString());
  }
}
