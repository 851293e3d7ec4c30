package dev.latchkey.zookeeper;

import dev.latchkey.zookeeper.internal.SubjectCapture;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;

/**
 * The driver takes SASL credentials from the JVM's login configuration alone. This one adds a
 * section for each open client, and passes every other name to the configuration that it replaced.
 */
final class SaslLogins extends Configuration {
  private static final Map<String, AppConfigurationEntry> SECTIONS = new ConcurrentHashMap<>();

  private final Configuration replaced;

  private SaslLogins(Configuration replaced) {
    this.replaced = replaced;
  }

  /** Returns the name of the client's new section. */
  static synchronized String add(String loginId, SaslCredentials credentials) {
    Configuration current = Configuration.getConfiguration();
    if (!(current instanceof SaslLogins)) {
      Configuration.setConfiguration(new SaslLogins(current));
    }
    SECTIONS.put(
        section(loginId),
        new AppConfigurationEntry(
            SubjectCapture.class.getName(),
            AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
            Map.of(SubjectCapture.OPTION, credentials)));
    return section(loginId);
  }

  static void remove(String loginId) {
    SECTIONS.remove(section(loginId));
  }

  @Override
  public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
    AppConfigurationEntry own = SECTIONS.get(name);
    return own == null
        ? replaced.getAppConfigurationEntry(name)
        : new AppConfigurationEntry[] {own};
  }

  @Override
  public void refresh() {
    replaced.refresh();
  }

  private static String section(String loginId) {
    return "latchkey-" + loginId;
  }
}
