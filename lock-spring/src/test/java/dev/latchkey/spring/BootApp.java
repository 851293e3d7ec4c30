package dev.latchkey.spring;

import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.util.ClassUtils;

/** Applications with only some of Boot's auto-configurations, whose packages differ by version. */
final class BootApp {
  private static final List<String> KNOWN =
      ImportCandidates.load(AutoConfiguration.class, null).getCandidates();

  private BootApp() {}

  /** Takes a pattern of simple names, less their ending, such as {@code DataSource|Flyway}. */
  static ApplicationContextRunner with(String names) {
    String pattern = ".*\\.(Latchkey|PropertyPlaceholder|" + names + ")AutoConfiguration";
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                KNOWN.stream()
                    .filter(name -> name.matches(pattern))
                    .map(name -> ClassUtils.resolveClassName(name, null))
                    .toArray(Class<?>[]::new)));
  }
}
