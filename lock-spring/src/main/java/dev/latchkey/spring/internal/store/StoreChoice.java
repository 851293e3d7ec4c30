package dev.latchkey.spring.internal.store;

import dev.latchkey.Guarantee;
import dev.latchkey.Locks;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spring.internal.config.LatchkeyProperties;
import dev.latchkey.spring.internal.config.LatchkeyProperties.Use;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.util.ClassUtils;

/** Picks the one store that the URL, {@code latchkey.use} or a {@link StoreSettings} bean names. */
public final class StoreChoice {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");
  private static final boolean IS_TEST =
      ClassUtils.isPresent(
          "org.springframework.test.context.TestContext", StoreChoice.class.getClassLoader());

  private final LatchkeyProperties properties;
  private final List<StoreSettings> beans;
  private final ApplicationConnections connections;

  /** A test's store in this JVM, which stands in for the one of production. */
  private final boolean isStandIn;

  public StoreChoice(
      LatchkeyProperties properties,
      List<StoreSettings> beans,
      ApplicationConnections connections) {
    this.properties = properties;
    this.beans = beans;
    this.connections = connections;
    this.isStandIn =
        IS_TEST
            && properties
                .givenUrl()
                .filter(url -> url.matches("(?is)(memory|jdbc:\\w+:mem):.*"))
                .isPresent();
  }

  /** Sets the store, the one being left, and the guarantees to insist on. */
  public void applyTo(Locks.Builder builder) {
    Optional<Use> use = Optional.ofNullable(properties.use()).filter(any -> !isStandIn);
    checkOneIsNamed(use.isPresent());
    if (!beans.isEmpty() && !properties.create()) {
      throw new IllegalStateException(
          "latchkey.create=false cannot change a StoreSettings bean. Remove the property, and forbid"
              + " it in the bean, as JdbcSettings.withoutCreating() does");
    }
    beans.forEach(builder::store);
    use.map(connections::settings).ifPresent(builder::store);
    properties.givenUrl().map(this::withCreate).ifPresent(builder::url);
    properties.givenBridgeFrom().map(this::withCreate).ifPresent(builder::bridgeFrom);
    if (!isStandIn) {
      builder.require(properties.require().toArray(Guarantee[]::new));
    } else if (!properties.require().isEmpty()) {
      LOG.log(
          System.Logger.Level.INFO, "latchkey.require is not applied to a test's store in memory");
    }
  }

  private void checkOneIsNamed(boolean hasUse) {
    List<String> named = new ArrayList<>();
    properties.givenUrl().ifPresent(url -> named.add("latchkey.url"));
    if (hasUse) {
      named.add("latchkey.use");
    }
    beans.forEach(bean -> named.add("a StoreSettings bean"));
    if (named.size() != 1) {
      throw new IllegalStateException(
          "Latchkey needs one of latchkey.url, latchkey.use and a StoreSettings bean, but has "
              + (named.isEmpty() ? "none" : String.join(" and ", named)));
    }
  }

  private String withCreate(String url) {
    if (properties.create()) {
      return url;
    }
    Optional<Boolean> own = StoreUrl.parse(url).flag("create");
    if (own.orElse(false)) {
      throw new IllegalStateException("latchkey.create is false, but the URL has create=true");
    }
    return own.isPresent() ? url : url + (url.contains("?") ? "&" : "?") + "create=false";
  }
}
