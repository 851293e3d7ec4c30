package dev.latchkey.spring.internal.store;

import static java.util.Objects.requireNonNull;

import dev.latchkey.spi.StoreSettings;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.aot.AbstractAotProcessor;
import org.springframework.core.SpringProperties;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.StringUtils;

/** Matches if the application names a lock store, or may yet do so when it runs. */
public final class OnStore extends SpringBootCondition {
  @Override
  public ConditionOutcome getMatchOutcome(
      ConditionContext context, AnnotatedTypeMetadata metadata) {
    var beans = requireNonNull(context.getBeanFactory());
    if (BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, StoreSettings.class, true, false)
            .length
        > 0) {
      return ConditionOutcome.match("there is a StoreSettings bean");
    }
    Environment environment = context.getEnvironment();
    if (environment.resolvePlaceholders("${latchkey.url:}").equalsIgnoreCase("false")) {
      return ConditionOutcome.noMatch("latchkey.url is false");
    }
    // A bean that is left out ahead of time is left out for good, whatever the settings are later.
    if (SpringProperties.getFlag(AbstractAotProcessor.AOT_PROCESSING)) {
      return ConditionOutcome.match("the store may be named at run time");
    }
    return StringUtils.hasText(environment.getProperty("latchkey.url"))
            || StringUtils.hasText(environment.getProperty("latchkey.use"))
        ? ConditionOutcome.match("latchkey.url or latchkey.use is set")
        : ConditionOutcome.noMatch("neither latchkey.url nor latchkey.use is set");
  }
}
